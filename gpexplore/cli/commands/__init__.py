"""A module here is a command: its docstring is the help, and it has `add_arguments` and `main`."""
