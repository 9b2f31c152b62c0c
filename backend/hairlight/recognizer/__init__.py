"""Hairstyle recognition, after Sun and Lee's patch classifier."""
