"""Describes this Python as JSON. Unless it is a virtual environment, lays one over it in the folder sys.argv[1]."""

import sys

# The working directory is a project, whose modules may have any name.
sys.path[:] = [folder for folder in sys.path if folder]

import glob
import json
import os
import site
import sysconfig
import venv


def lay_over(folder: str) -> str:
    venv.create(folder, system_site_packages=True, symlinks=os.name != "nt")
    return glob.glob(os.path.join(glob.escape(folder), "**", "site-packages"), recursive=True)[0]


json.dump(
    {
        "prefix": sys.prefix,
        "executable": sys.executable,
        "packages": [*site.getsitepackages(), site.getusersitepackages()],
        "scripts": [os.path.join(site.getuserbase(), "bin"), sysconfig.get_path("scripts"), os.path.dirname(sys.executable)],
        "own_packages": lay_over(sys.argv[1]) if sys.prefix == sys.base_prefix else None,
    },
    sys.stdout,
)
