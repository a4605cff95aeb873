"""Chooses the words that answer a question, such as "which brand?", with one linear model for each."""
