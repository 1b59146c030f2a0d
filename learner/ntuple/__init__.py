"""N-tuple networks: linear value functions with a weight for each state of a few cells."""
