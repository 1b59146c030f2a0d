"""Glicko-2 ratings, the ladders that they are kept on, and the quotas that guard them."""
