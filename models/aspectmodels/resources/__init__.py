"""What is fetched once into the cache: spaCy's pipelines and the word vectors."""
