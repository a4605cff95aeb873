"""All that is particular to English: word lists, the repair of tags, and noun phrases."""
