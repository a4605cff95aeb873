"""Install conda-forge packages into a folder: conda_install.py FOLDER PACKAGE..."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve

from aspectmodels.resources.downloads import conda_channel


async def main(folder: str, *packages: str) -> None:
    records = await solve([conda_channel()], packages, virtual_packages=VirtualPackage.detect())
    await install(records, folder, show_progress=False)


asyncio.run(main(*sys.argv[1:]))
