"""Mitchell's exercise 1.5: seven weights, trained by LMS. It is the level `classic`."""
