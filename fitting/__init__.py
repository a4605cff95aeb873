"""Fits the reader's weights. It needs the `fit` extra; see docs/fitting.md."""
