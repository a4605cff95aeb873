from itertools import islice

import pytest

import aspectmodels
from aspectmodels.core.records import Listing
from aspectmodels.pipeline import Extractor
from aspectmodels.resources.pipelines import create_analyser
from aspectstream.demo.composer import listings


@pytest.fixture(scope="session")
def analyser():
    return create_analyser()


@pytest.fixture(scope="session")
def homes():
    return [listing for listing in islice(listings(seed=0), 1200) if listing["domain"] == "realestate"]


@pytest.fixture(scope="session")
def homes_model(homes):
    return aspectmodels.learn(homes)


@pytest.fixture(scope="session")
def find(homes_model, analyser):
    """The aspects of a text, under the model of the sample's homes or another."""
    usual = Extractor(homes_model.domains["realestate"], analyser, version=1)

    def find(text, model=None, **options):
        extractor = Extractor(model, analyser, version=1, **options) if model else usual
        return extractor.extract([Listing("x", text)])[0].aspects

    return find
