"""Paints beards and hair onto photos: a draft of strands, refined by two networks and set into the photo."""
