"""Term validation by Formal Concept Analysis (Melo Mora and Toussaint, ICFCA 2015)."""
