"""What a terminologist reads: the tables of Melo Mora and Toussaint, ICFCA 2015."""
