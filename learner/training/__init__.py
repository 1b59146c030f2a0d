"""Self-play, in rounds: Q-learning, Q(λ), and the gates that new weights must pass."""
