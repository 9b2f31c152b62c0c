"""Hair in photos and videos, in another color. See docs/photos.md."""
