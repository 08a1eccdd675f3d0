"""What a wheel contains and requires."""

import ast
import re
import tomllib
from importlib.metadata import version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).resolve().parents[1]


def test_every_package_is_listed_for_the_wheel():
    listed_packages = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    actual_packages = {
        ".".join(("rolecall", *file.parent.relative_to(ROOT).parts)).replace("rolecall.rolecall", "rolecall")
        for top_level_name in ("rolecall", "flows", "tasks", "templates")
        for file in (ROOT / top_level_name).rglob("__init__.py")
    }
    assert set(listed_packages) == actual_packages


def get_requirements(extra=None):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = project["optional-dependencies"][extra] if extra else project["dependencies"]
    return {canonicalize_name(requirement.name): requirement for requirement in map(Requirement, lines)}


def test_ray_is_required_only_where_it_has_a_build():
    marker = get_requirements("ray")["prefect-ray"].marker
    assert [marker.evaluate({"python_version": version}) for version in ("3.14", "3.15")] == [True, False]


def test_the_constraints_pin_each_requirement_by_name_and_version_only():
    lines = (ROOT / "constraints.txt").read_text().splitlines()[1:]
    assert [line for line in lines if not re.fullmatch(r"[\w.-]+==[\w.]+", line)] == []
    versions = {canonicalize_name(name): version for name, version in (line.split("==") for line in lines)}
    assert "protobuf" in get_requirements()
    for name, requirement in get_requirements().items():
        assert versions[name] in requirement.specifier


def test_torch_is_limited_to_the_minor_release_whose_private_operators_were_tested():
    tested_version = Version(version("torch"))
    assert f"{tested_version.major}.{tested_version.minor + 1}" not in get_requirements()["torch"].specifier


def test_no_packaged_file_is_a_symlink_which_windows_would_check_out_as_text():
    assert [file for file in (ROOT / "templates").rglob("*") if file.is_symlink()] == []
    assert (ROOT / "templates" / "prefect.yaml").read_bytes() == (ROOT / "prefect.yaml").read_bytes()


def test_no_text_file_is_read_or_written_in_the_encoding_of_the_locale():
    def uses_locale_encoding(call):
        name = getattr(call.func, "attr", "")
        modes = [argument.value for argument in call.args if isinstance(argument, ast.Constant)]
        is_text = (
            name == "write_text"
            or (name == "read_text" and not call.args)
            or (name == "open" and modes in (["r"], ["w"], ["a"], ["x"]))
        )
        return is_text and "encoding" not in [keyword.arg for keyword in call.keywords]

    assert [
        f"{file.name}:{node.lineno}"
        for top_level_name in ("rolecall", "flows", "tasks")
        for file in (ROOT / top_level_name).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Call) and uses_locale_encoding(node)
    ] == []
