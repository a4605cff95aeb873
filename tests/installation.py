"""Install as a user would, outside the checkout, with an empty cache and no Java, and watch the demo.

python -m tests.installation wheel    builds the source archive, and the wheel from that
python -m tests.installation git      pip install git+file://..., of the last commit
"""

import os
import subprocess
import sys
import tempfile
import time
import venv
from contextlib import chdir
from pathlib import Path

from tests.e2e.demo import watch_demo

CHECKOUT = Path(__file__).resolve().parent.parent


def requirement(way, folder):
    if way == "git":
        return f"git+{CHECKOUT.as_uri()}"
    subprocess.run([sys.executable, "-m", "build", "--quiet", "--outdir", folder, CHECKOUT], check=True)
    (wheel,) = folder.glob("*.whl")
    return wheel


def check(way, folder):
    programs = folder / "venv" / "bin"
    venv.create(programs.parent, with_pip=True)
    install = [programs / "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*install, requirement(way, folder)], check=True)

    env = {name: value for name, value in os.environ.items() if name not in ("JAVA_HOME", "PYTHONPATH")}
    env |= {"PATH": str(programs), "ASPECTSTREAM_CACHE_DIR": str(folder / "cache")}
    started = time.monotonic()
    output = watch_demo([programs / "aspectstream", "demo"], folder / "demo.log", env=env, timeout=400)
    for download in ("the spaCy pipeline", "Java", "Apache Kafka"):
        assert f"Fetching {download}" in output, output
    print(
        f"Installed from {way}: the demo fetched all it needs and ran, in {time.monotonic() - started:.0f} s."
    )


if __name__ == "__main__":
    if sys.argv[1:] not in (["wheel"], ["git"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        check(sys.argv[1], Path(scratch))
