"""Learns how the fields that some sellers fill in are written in text, and reads them from any listing."""
