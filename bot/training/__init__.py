"""When the learner learns, and which of its weights players meet."""
