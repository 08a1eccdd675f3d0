"""The demo's inputs: Rolecall's own articles, and a photo from the installed Ultralytics package."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from rolecall.errors import RolecallError
from rolecall.templates import TEMPLATES


def get_demo_photo() -> Path:
    package = find_spec("ultralytics")
    if not (
        package and package.origin and (photo := Path(package.origin).parent / "assets" / "bus.jpg").is_file()
    ):
        raise RolecallError("The demo's photo is Ultralytics' assets/bus.jpg. Run: pip install ultralytics")
    return photo


def copy_demo_inputs() -> Path:
    """Copy the articles and the photo into one directory, and return it."""
    input_directory = platformdirs.user_cache_path("rolecall") / "demo"
    shutil.copytree(TEMPLATES / "demo", input_directory, dirs_exist_ok=True, copy_function=shutil.copyfile)
    shutil.copyfile(get_demo_photo(), input_directory / "electric-buses_1.jpg")
    # Delete stale articles that another version of Rolecall copied.
    for file in input_directory.glob("*.txt"):
        if not (TEMPLATES / "demo" / file.name).exists():
            file.unlink(missing_ok=True)
    return input_directory
