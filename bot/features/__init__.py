"""A folder for each feature. They import the core, and never each other."""
