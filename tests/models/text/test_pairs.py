import pytest

from aspectmodels.text.document import Document
from aspectmodels.text.pairs import pairs
from aspectmodels.text.tokenizer import tokenize


def found(text):
    def words(tokens):
        return text[tokens[0].start : tokens[-1].end]

    return "; ".join(f"{words(p.key)}={words(p.value)}" for p in pairs(Document(text, "en", tokenize(text))))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lift: No Cellar: Yes", "Lift=No; Cellar=Yes"),
        ("Doors: 5 Rear Seats: 3", "Doors=5; Rear Seats=3"),
        ("Colour: dark green Heel height: 3 cm", "Colour=dark green; Heel height=3 cm"),
        ("Colour: Dark Green Frame Size: 54", "Colour=Dark Green; Frame Size=54"),
        ("Fabric: wool, silk, Care: dry clean only.", "Fabric=wool, silk; Care=dry clean only"),
        ("Maker: Acme Tools  Model Year: 2011", "Maker=Acme Tools; Model Year=2011"),
        ("Weight (kg): 12", "Weight (kg)=12"),
        ("Pets - no, Smoking - no", "Pets=no; Smoking=no"),
        ("Fuel:\nDiesel\nDoors\n3\nTow bar? Yes", "Fuel=Diesel; Doors=3; Tow bar=Yes"),
        ("Fuel | Diesel\nGearbox\tManual", "Fuel=Diesel; Gearbox=Manual"),
        ("<b>Fuel:</b> Diesel<br><b>Doors</b>: 3", "Fuel=Diesel; Doors=3"),
        ("<tr><td>Fuel</td><td>Diesel</td></tr><tr><td>Doors:</td><td>3</td></tr>", "Fuel=Diesel; Doors=3"),
        ("<tr><th>Fuel</th><th>Doors</th></tr><tr><td>Diesel</td><td>3</td></tr>", "Fuel=Diesel; Doors=3"),
        ("<tr><th>Feature</th><th>Value</th></tr><tr><td>Doors</td><td>3</td></tr>", "Doors=3"),
        ("<tr><td>Fuel</td><td></td></tr><tr><td>Doors</td><td>3</td></tr>", "Doors=3"),
        (
            "<dl><dt>Fuel</dt><dd>Diesel</dd><dt>Doors</dt><dd>3</dd></dl><p>Runs well</p>",
            "Fuel=Diesel; Doors=3",
        ),
        ("Oak table - 120cm wide", ""),
        ("Balcony | Lift | Cellar", ""),
        ("The flat has the following: a lift", ""),
        ("Features:\nFuel: diesel", "Fuel=diesel"),
        ("Open at 10:30", ""),
    ],
)
def test_keys_stay_with_their_values(text, expected):
    assert found(text) == expected
