"""The fitted reader: a small network that gives each token its role in an aspect. `fitting/` fits it."""
