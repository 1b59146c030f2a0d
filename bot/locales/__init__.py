"""What the bot says: a folder of gettext catalogues for each language."""
