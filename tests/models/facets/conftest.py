import random

import pytest

import aspectmodels

MAKES = {
    "Honda": ("Civic", "Accord"),
    "Toyota": ("Corolla", "Camry"),
    "Ford": ("Focus", "Fusion"),
    "Subaru": ("Outback", "Forester"),
}
EXTRAS = ("sunroof", "heated seats", "backup camera", "cruise control", "tow hitch", "roof rack")


def car(coin, number):
    """An advert, with the fields that its seller could fill in."""
    make, miles = coin.choice(list(MAKES)), coin.randrange(20, 180)
    gearbox, fuel = coin.choice(("automatic", "manual")), coin.choice(("gas", "diesel", "hybrid"))
    first, second, lacking = coin.sample(EXTRAS, 3)
    said = coin.choice((gearbox, f"{gearbox} transmission", "auto" if gearbox == "automatic" else "stick"))
    text = (
        f"{coin.randrange(2005, 2022)} {make} {coin.choice(MAKES[make])}, "
        f"{coin.choice((f'{miles},000 miles', f'{miles}k miles'))}, {said}, "
        f"{coin.choice(('silver', 'black', 'red', 'white'))}. Has {first} and {second}. "
        f"{coin.choice(('', f'No {lacking}. ', 'Needs new tires. '))}Fuel: {fuel}\n"
        f"{coin.choice(('Runs great', 'One owner', 'Garage kept'))}. Asking ${coin.randrange(3, 20)},500."
    )
    fields = {"transmission": gearbox, "odometer": miles * 1000, "make": make}
    return {"id": number, "domain": "cars", "text": text, "attributes": fields}


@pytest.fixture(scope="session")
def cars():
    coin = random.Random(0)
    return [car(coin, number) for number in range(240)]


@pytest.fixture(scope="session")
def plain_cars(cars):
    return [listing | {"attributes": None} for listing in cars]


@pytest.fixture(scope="session")
def cars_model(plain_cars):
    return aspectmodels.learn(plain_cars)


@pytest.fixture(scope="session")
def facets_of():
    """The best facet of each name."""

    def facets_of(model, text, **fields):
        (event,) = aspectmodels.extract([{"text": text, **fields}], model)
        assert all(text[facet.start : facet.end] == facet.text for facet in event.facets)
        return {facet.name: facet for facet in reversed(event.facets)}

    return facets_of
