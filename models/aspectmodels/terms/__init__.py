"""Term validation (Melo Mora and Toussaint, ICFCA 2015): occurrences as the objects of `fca`."""
