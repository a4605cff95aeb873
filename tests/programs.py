"""Programs that pip cannot bring. A test that needs one carries the `programs` marker."""

import os
import shutil
import subprocess


def program(name):
    variable = "ASPECTSTREAM_TEST_" + name.upper().replace("-", "_")
    path = shutil.which(os.environ.get(variable, name))
    assert path, f"{name} is needed: put it on PATH, or name it in {variable}."
    return path


def run(name, *args, env=None):
    command = [program(name), *map(str, args)]
    return subprocess.run(
        command, env={**os.environ, **(env or {})}, capture_output=True, text=True, timeout=120
    )
