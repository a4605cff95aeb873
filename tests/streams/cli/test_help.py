import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from aspectstream.cli.main import app


def walk(command, path=()):
    yield path, command
    for name, child in getattr(command, "commands", {}).items():
        yield from walk(child, (*path, name))


COMMANDS = dict(walk(get_command(app)))


def unknown_flags(line):
    words = shlex.split(re.split(r" [|>#&]", line)[0])[1:]
    path = max((path for path in COMMANDS if tuple(words[: len(path)]) == path), key=len)
    flags = {flag for each in COMMANDS[path].params for flag in (*each.opts, *each.secondary_opts)}
    return {word.split("=")[0] for word in words if word.startswith("--")} - flags - {"--help"}


@pytest.mark.parametrize("path", COMMANDS, ids=" ".join)
def test_help_has_an_example_with_real_flags(path):
    assert "Example: " in CliRunner().invoke(app, [*path, "--help"]).stdout
    example = re.search(r"aspectstream .*", COMMANDS[path].help.partition("Example: ")[2])[0]
    assert example.startswith(" ".join(["aspectstream", *path]))
    assert unknown_flags(example) == set()


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "aspectstream", "--help"]
    loaded = set(
        re.findall(r"\| +([\w.]+)$", subprocess.run(command, capture_output=True, text=True).stderr, re.M)
    )
    assert "typer" in loaded
    assert not loaded & {"aspectmodels.api", "numpy", "spacy", "aiokafka", "aiohttp", "faust", "rich"}


def test_the_manual_names_every_command_and_only_real_flags():
    root = Path(__file__).parents[3]
    reference = (root / "docs" / "commands.md").read_text()
    leaves = [path for path, command in COMMANDS.items() if not hasattr(command, "commands")]
    assert [path for path in leaves if f"`{' '.join(path)}" not in reference] == []
    for page in [root / "README.md", *root.glob("docs/*.md")]:
        for line in re.findall(
            r"^(?:\$ )?(aspectstream [a-z-]+ .*)", page.read_text().replace("\\\n", ""), re.M
        ):
            assert not ("--" in line and unknown_flags(line)), f"{page.name}: {line}"
