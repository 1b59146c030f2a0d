"""What is learned about people: how they move, the best response to that, and each one."""
