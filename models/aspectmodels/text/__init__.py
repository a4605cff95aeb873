"""From raw text to tagged sentences and noun phrases."""
