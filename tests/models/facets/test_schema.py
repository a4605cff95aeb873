import pytest

import aspectmodels
from aspectmodels import AspectError, Overrides

TEXT = "2014 Honda Civic, 50,000 miles, manual, red. Has sunroof. Seats 5 people. Trim: touring. Asking $900."
SCHEMA = {
    "odometer": {"from": ["mileage"], "unit": "km"},
    "gearbox": {"values": ["automatic", "manual"]},
    "paint": {"values": ["silver", "black", "white"]},
    "capacity": {"type": "number", "cues": ["seats"]},
    "moonroof": {"type": "boolean", "cues": ["sunroof", "moon roof"]},
    "price": {"drop": True},
}


def learned(listings, **overrides):
    return aspectmodels.learn(listings[:120], overrides={"cars": Overrides(**overrides)})


def test_a_schema_renames_converts_extends_and_drops(plain_cars, facets_of):
    model = learned(plain_cars, facets=SCHEMA)
    found = facets_of(model, TEXT)
    assert (round(found["odometer"].value), found["odometer"].unit) == (80467, "km")
    expected = {"gearbox": "manual", "paint": "red", "capacity": 5, "moonroof": True}
    assert {name: found[name].value for name in expected} == expected
    assert {found[name].basis for name in expected} == {"schema"}
    assert not found.keys() & {"mileage", "price", "colour"} and found["year"].basis == "induced"
    assert facets_of(model, "Ford Focus with no moon roof")["moonroof"].value is False


def test_a_schema_can_allow_only_its_own(plain_cars, facets_of):
    model = learned(plain_cars, facets={"year": {}, "mileage": {}}, only_listed_facets=True)
    assert {name: facet.value for name, facet in facets_of(model, TEXT).items()} == {
        "year": 2014,
        "mileage": 50000,
    }


def test_an_unknown_unit_is_named(plain_cars):
    with pytest.raises(AspectError, match="'furlongs', which is not known"):
        learned(plain_cars[:1], facets={"mileage": {"unit": "furlongs"}})
