"""PNGs, drawn with Pillow from plain data. Players' own text never goes into them."""
