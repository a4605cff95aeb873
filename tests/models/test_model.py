import pytest

from aspectmodels import AspectError, BadModelError, Model


def test_a_saved_model_loads_whole(homes_model, tmp_path):
    homes_model.save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    assert loaded == homes_model
    assert loaded.domains["realestate"].digest == homes_model.domains["realestate"].digest
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "not an aspectstream model"),
        (lambda data: data[:-20], "damaged"),
        (lambda data: data[:200] + bytes([data[200] ^ 1]) + data[201:], "damaged"),
        (lambda data: data[:8] + b"\x00\x63" + data[10:], "format 99.*Upgrade"),
    ],
)
def test_a_bad_model_is_refused_with_the_cause(homes_model, damage, message):
    with pytest.raises(BadModelError, match=message):
        Model.from_bytes(damage(homes_model.to_bytes()))


def test_a_missing_file_or_folder_is_one_sentence(homes_model, tmp_path):
    with pytest.raises(AspectError, match="Cannot read the model"):
        Model.load(tmp_path / "absent")
    with pytest.raises(AspectError, match="Cannot write"):
        homes_model.save(tmp_path / "absent" / "model")
