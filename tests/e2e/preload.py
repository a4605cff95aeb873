"""What every fork starts with. Only the fork server imports this."""

import gc

import tests.e2e.forks  # noqa: F401

import aspectstream.worker  # noqa: F401
from aspectmodels import extract, learn

_TEXTS = ["This loads the language pipeline, the network and the word lists."]
list(extract(_TEXTS, learn(_TEXTS)))
# A collection would write to every page, and so copy it.
gc.freeze()
