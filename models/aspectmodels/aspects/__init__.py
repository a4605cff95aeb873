"""Structured Aspect Extraction (Gunes, Furche and Orsi, COLING 2016)."""
