"""Rules, features and LMS training. Nothing here knows of Discord, databases or files."""
