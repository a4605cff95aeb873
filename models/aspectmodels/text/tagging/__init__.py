"""Tags and lemmas, from a spaCy pipeline or straight from its weights."""
