"""Structured aspect extraction and term validation, with no Kafka."""
