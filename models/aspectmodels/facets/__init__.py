"""Facets: the typed attributes that a shopper filters on. A pure step after the aspects."""
