"""How results reach the terminal or a pipe."""
