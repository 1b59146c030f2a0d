"""PNGs, drawn with Pillow from plain data."""
