"""Formal Concept Analysis as Melo Mora and Toussaint (ICFCA 2015) use it. It knows nothing of text."""
