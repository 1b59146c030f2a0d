"""A feature is a module, with its slash commands and the handlers of its buttons."""
