"""`tinkertoe coach`."""
