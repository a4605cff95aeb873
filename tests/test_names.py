import ast
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_no_two_classes_share_a_name():
    sources = [*ROOT.glob("models/**/*.py"), *ROOT.glob("streams/**/*.py")]
    statements = (statement for path in sources for statement in ast.parse(path.read_bytes()).body)
    names = Counter(each.name for each in statements if isinstance(each, ast.ClassDef))
    assert len(names) > 100
    assert [name for name, uses in names.items() if uses > 1 and not name.startswith("_")] == []
