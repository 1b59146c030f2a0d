"""Looking ahead: two searches that the weights guide, and an exact solver that never plays."""
