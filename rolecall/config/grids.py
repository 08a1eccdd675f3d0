"""An ablation grid: a YAML file that expands to cells, one for each variant and seed."""

import os
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import ConfigDict, Field

from rolecall.config.ontology import list_builtin_ontologies
from rolecall.config.settings import Settings, list_builtin_recipes, load_settings
from rolecall.core.documents import DocumentModel
from rolecall.errors import RolecallError, suggest_choice, validate_fields
from rolecall.templates import TEMPLATES
from rolecall.utils.yaml_file import read_yaml

DATA_VARIABLE, DEFAULT_DATA = "ROLECALL_DATA", "../shared/data"
MAX_CELLS = 10_000


class GridFile(DocumentModel):
    """docs/scoring.md describes each key."""

    model_config = ConfigDict(extra="forbid")

    format: Literal[1] = 1
    title: str = ""
    train: bool = True
    data: list[str] = Field(default_factory=list)
    test: str | None = None
    photos: str | None = None
    folds: int = Field(default=3, ge=2)
    ontology: str | None = None
    recipe: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    trials: list[str] = Field(default_factory=list)
    seeds: list[int] = Field(default=[0], min_length=1)
    variants: dict[str, dict[str, Any] | None] = Field(default_factory=dict)
    vary: dict[str, list[Any]] = Field(default_factory=dict)


class GridCell(NamedTuple):
    variant: str
    # The settings that override the grid's `settings` in this cell.
    changes: dict[str, Any]
    settings: Settings
    data: tuple[Path, ...]


class Grid:
    def __init__(self, file: Path, recipe: str | None, overrides: Mapping[str, Any]) -> None:
        self._file = file
        self.spec = spec = _read_grid_file(file)
        self.test, self.photos = (
            self._resolve_path(path) if path else None for path in (spec.test, spec.photos)
        )
        ontology_name = spec.ontology
        self.ontology = (
            list_builtin_ontologies().get(ontology_name) or self._resolve_path(ontology_name)
            if ontology_name
            else None
        )
        if not (self.test or self.photos):
            raise RolecallError(f"The grid {file} has no test data. Set `test`, `photos` or both.")
        if not spec.train and (self.photos or spec.data):
            raise RolecallError(
                f"The grid {file} has `train: false`, so it accepts `test`, but not `data` or `photos`."
            )
        if recipe is None and spec.recipe:
            recipe = (
                spec.recipe if spec.recipe in list_builtin_recipes() else str(self._resolve_path(spec.recipe))
            )
        self.cells: list[GridCell] = []
        for name, variant in (spec.variants or {"": None}).items():
            for key in spec.vary.keys() & (variant or {}).keys():
                raise RolecallError(
                    f"{file} sets {key} both in the variant {name!r} and under `vary`. Keep one."
                )
            for values in product(*spec.vary.values()):
                varied_settings = dict(zip(spec.vary, values, strict=True))
                label = (
                    ", ".join(
                        filter(None, [name, *(f"{key}={value}" for key, value in varied_settings.items())])
                    )
                    or "base"
                )
                changes = {**(variant or {}), **varied_settings}
                settings = {**spec.settings, **overrides, **changes}
                data = settings.pop("data", spec.data)
                paths = tuple(
                    self._resolve_path(str(data_path))
                    for data_path in (data if isinstance(data, list) else [data])
                )
                for key, value in settings.items():
                    if (
                        key not in overrides
                        and (key == "examples" or key.endswith("_prompt"))
                        and "." in str(value)
                    ):
                        settings[key] = str(self._resolve_path(str(value)))
                if "seed" in settings:
                    raise RolecallError(
                        f"The grid {file} gets its seeds from its `seeds` list. Remove `seed`."
                    )
                try:
                    settings_per_seed = [
                        load_settings(recipe, {**settings, "seed": seed})
                        for seed in dict.fromkeys(spec.seeds)
                    ]
                except RolecallError as error:
                    raise RolecallError(f"{file}, variant {label!r}: {error}") from error
                self.cells += [
                    GridCell(label, changes, cell_settings, paths) for cell_settings in settings_per_seed
                ]
                if len(self.cells) > MAX_CELLS:
                    raise RolecallError(f"The grid {file} has more than {MAX_CELLS:,} cells. Split it.")
        if not self.cells:
            raise RolecallError(f"The grid {file} has an empty list under `vary`. Add a value.")

    def _resolve_path(self, name: str) -> Path:
        data_directory = Path(os.environ.get(DATA_VARIABLE) or DEFAULT_DATA).absolute()
        path = self._file.parent / Path(name.replace(f"${DATA_VARIABLE}", str(data_directory))).expanduser()
        if not path.exists():
            hint = (
                f"Set {DATA_VARIABLE} to the directory of the corpora"
                if DATA_VARIABLE in name
                else "Paths are relative to the grid file"
            )
            raise RolecallError(f"The grid {self._file} names {path}, which does not exist. {hint}.")
        return path.resolve()


def list_builtin_grids() -> dict[str, Path]:
    return {file.stem: file for file in (TEMPLATES / "grids").glob("*.yaml")}


def _read_grid_file(file: Path) -> GridFile:
    if not file.is_file():
        raise RolecallError(
            f"The grid {file} is not a file. {suggest_choice(file.name, list_builtin_grids())}"
        )
    return validate_fields(
        GridFile,
        read_yaml(file),
        subject=f"The grid {file}",
        unknown_key_reason=f"in {file} is not a grid key",
    )
