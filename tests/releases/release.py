"""The released commits, each installed from git into an environment of its own."""

import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

CHECKOUT = Path(__file__).resolve().parents[2]
# Oldest first. Add each new release; never remove one.
RELEASES = ("e3592cd", "cf09b4d")
# The latest release passed these same tests, so it offers all that the earlier ones did.
latest_release = pytest.mark.parametrize("release", RELEASES[-1:], indirect=True)
earlier_releases = pytest.mark.parametrize("release", RELEASES[:-1], indirect=True)


@dataclass(frozen=True)
class Release:
    commit: str
    python: Path

    @property
    def command(self):
        return [str(self.python), "-P", "-m", "aspectstream"]

    def file(self, path):
        return _git("show", f"{self.commit}:{path}")


def install(commit, folder):
    """Once for each folder. It borrows those of today's libraries that are at the release's versions."""
    release, done = Release(commit, folder / "venv" / "bin" / "python"), folder / "installed"
    with FileLock(folder / "lock"):
        if not done.exists():
            revision = _git("rev-parse", "--verify", f"{commit}^{{commit}}").strip()
            (folder / "constraints.txt").write_text(release.file("constraints.txt"))
            venv.create(folder / "venv", clear=True)
            (libraries,) = (folder / "venv").glob("lib/python*/site-packages")
            (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
            pip = [sys.executable, "-m", "pip", "--python", release.python, "--disable-pip-version-check"]
            source = f"git+{CHECKOUT.as_uri()}@{revision}"
            subprocess.run([*pip, "install", "--quiet", "-c", folder / "constraints.txt", source], check=True)
            done.touch()
    script = "import aspectmodels, aspectstream; print(aspectmodels.__file__, aspectstream.__file__)"
    found = subprocess.check_output([release.python, "-P", "-c", script], text=True)
    assert found.count(str(folder)) == 2, f"The release's environment runs other code: {found}"
    return release


def _git(*args):
    done = subprocess.run(["git", "-C", CHECKOUT, *args], capture_output=True, text=True)
    assert done.returncode == 0, f"These tests need a clone with its whole history. {done.stderr}"
    return done.stdout
