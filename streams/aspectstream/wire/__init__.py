"""Users' records as bytes: decoding, publishing, and dead letters."""
