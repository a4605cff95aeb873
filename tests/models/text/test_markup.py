import pytest

from aspectmodels.text.markup import visible_text


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<!-- <li>old lamp</li> -->Desk", "Desk"),
        ("<!--[if gte mso 9]><xml>Normal</xml><![endif]-->Desk", "Desk"),
        ("Desk<!-- never closed <b>lamp", "Desk"),
        ("<script>if (a < b) show('<p>lamp</p>')</script>Desk", "Desk"),
        ('<!DOCTYPE html><img alt="a > b"><![CDATA[Desk]]>', "Desk"),
        ('[et_pb_text admin_label="Text"]Desk[/et_pb_text]', "Desk"),
        ("[row][b]Oak[/b] desk[/row]", "Oak desk"),
        ("[contact-form-7 id=12] Desk {{ product.title }}", "Desk"),
        ("[New] desk [free delivery]", "[New] desk [free delivery]"),
        ("Desk<br /", "Desk"),
        ("Desk</stro...", "Desk"),
        ('Desk <a href="https://exam', "Desk"),
        ("Desk [vc_col", "Desk"),
        ("Desk&nbs", "Desk"),
        ("Desk, weight <5 kg", "Desk, weight <5 kg"),
        ("Desk for a<b and more", "Desk for a<b and more"),
    ],
)
def test_markup_is_not_text(source, expected):
    assert " ".join(visible_text(source).text.split()) == expected
