"""Derives a stage's version from its source code and libraries, so that it needs no manual increment.

The version covers the definitions that are reachable by name from the stage's class, through imports and
type annotations. A method or dataclass field is reachable if reachable code uses an attribute of its name.
Comments, docstrings, layout and file locations are excluded.
"""

import ast
import inspect
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from rolecall.utils.hashing import hash_json

PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]
# These modules and packages pass values on unchanged. The values themselves are cache parameters.
EXEMPT_MODULES = tuple(
    f"rolecall.{name}"
    for name in (
        "models.device_resolution",
        "errors",
        "models.hub",
        "utils.overrides",
        "utils.progress",
        "config.settings",
        "cache.store",
        "cache.storage",
        "models.torch_state",
        "utils.hashing",
        "runtime",
        "models.specs",
    )
)
# By import name, the distributions whose version can change a stored result.
RESULT_LIBRARIES = {
    "PIL": ("pillow", "pillow-heif"),
    "dateutil": ("python-dateutil",),
    "pillow_heif": ("pillow-heif",),
    "text_to_num": ("text2num",),
    "transformers": ("transformers", "tokenizers", "sentencepiece", "timm", "torchvision"),
    **{
        name: (name,)
        for name in (
            "countryinfo",
            "nltk",
            "numpy",
            "py3langid",
            "regex",
            "scipy",
            "sentencex",
            "snowballstemmer",
            "stanza",
            "torch",
            "torchvision",
            "ultralytics",
        )
    },
}
# `if` is for `if TYPE_CHECKING:`.
_IMPORT_STATEMENTS = (ast.Import, ast.ImportFrom, ast.If)
_ACCESSOR_DECORATORS = {"property", "cached_property", "classmethod", "staticmethod"}


class Fingerprint(NamedTuple):
    code_digest: str
    # The top-level names of the third-party packages that the code uses.
    imported_packages: frozenset[str]

    def get_library_versions(self) -> dict[str, str]:
        names = {name for package in self.imported_packages for name in RESULT_LIBRARIES.get(package, ())}
        return {name: _get_installed_version(name) for name in sorted(names)}


class _ModuleIndex(NamedTuple):
    definitions: dict[str, list[ast.stmt]]
    # For each imported name, in functions too: its module, and its name there or None for the module itself.
    imports: dict[str, list[tuple[str, str | None]]]
    # Top-level statements that define no name.
    side_effects: list[ast.stmt]


_get_installed_version = cache(version)


@cache
def compute_fingerprint(module: str, name: str, package_directory: Path = PACKAGE_DIRECTORY) -> Fingerprint:
    """Return the fingerprint of the class or function `name` in `module`."""
    return _ReachabilitySearch(package_directory).search_from(module, name)


class _ReachabilitySearch:
    def __init__(self, package_directory: Path) -> None:
        self.package_directory = package_directory
        self.root_module: dict[str, _ModuleIndex] = {}
        self.visited_names: set[tuple[str, str]] = set()
        self.visited_modules: set[str] = set()
        self.pending_nodes: list[tuple[str, ast.stmt]] = []
        self.used_attributes: set[str] = set()
        self.unused_members: dict[str, list[tuple[str, ast.stmt]]] = defaultdict(list)
        self.reached_nodes: list[ast.stmt] = []
        self.external_names: set[tuple[str, str]] = set()

    def search_from(self, module: str, name: str) -> Fingerprint:
        # A stage that is defined outside Rolecall has its own file covered too.
        index = self._get_index(module) or _index_file(Path(inspect.getfile(sys.modules[module])))
        self.root_module = {module: index}
        if name not in index.definitions:
            raise LookupError(f"{name!r} must be defined at the top level of the source file of {module!r}.")
        # PyTorch calls `forward`, and `run_stage` calls the others, which the stage may inherit.
        self.used_attributes |= {
            "forward",
            "compute_rows",
            "compute_items",
            "get_cache_parameters",
            "get_item_key",
        }
        for node in index.definitions[name]:
            self.used_attributes.update(filter(None, map(_get_member_name, getattr(node, "body", ()))))
        self._visit_name(module, name)
        while self.pending_nodes:
            self._visit_node(*self.pending_nodes.pop())
        sources = sorted(map(_unparse_node, self.reached_nodes))
        packages = {module.partition(".")[0] for module, _ in self.external_names}
        return Fingerprint(
            hash_json(sources, sorted(self.external_names)), frozenset(packages - sys.stdlib_module_names)
        )

    def _get_index(self, module: str) -> _ModuleIndex | None:
        return self.root_module.get(module) or _index_module(module, self.package_directory)

    def _visit_name(self, module: str, name: str) -> None:
        if (module, name) in self.visited_names or _is_exempt(module):
            return
        self.visited_names.add((module, name))
        if (index := self._get_index(module)) is None:
            self.external_names.add((module, name))
            return
        if definitions := index.definitions.get(name):
            self.pending_nodes += [(module, node) for node in definitions]
            if module not in self.visited_modules:
                self.visited_modules.add(module)
                self.pending_nodes += [(module, node) for node in index.side_effects]
        for source_module, source_name in index.imports.get(name, ()):
            imported_module = f"{source_module}.{source_name}" if source_name else source_module
            if imported_index := self._get_index(imported_module):
                for defined_name in imported_index.definitions:
                    self._visit_name(imported_module, defined_name)
            else:
                self._visit_name(source_module, source_name or "")

    def _visit_node(self, module: str, node: ast.stmt) -> None:
        if isinstance(node, ast.ClassDef):
            node = self._split_class(module, node)
        self.reached_nodes.append(node)
        names, attributes = _collect_references(node)
        for name in names:
            self._visit_name(module, name)
        for attribute in attributes - self.used_attributes:
            self.pending_nodes += self.unused_members.pop(attribute, ())
        self.used_attributes |= attributes

    def _split_class(self, module: str, node: ast.ClassDef) -> ast.ClassDef:
        """Return the class without the members that are reachable only by attribute access."""
        is_dataclass = any("dataclass" in ast.unparse(decorator) for decorator in node.decorator_list)
        body = []
        for member in node.body:
            name = _get_member_name(member)
            if isinstance(member, ast.FunctionDef):
                decorators = set(map(ast.unparse, member.decorator_list))
                is_optional = not name.startswith("__") and decorators <= _ACCESSOR_DECORATORS
            else:
                is_optional = is_dataclass and bool(name)
            if not is_optional:
                body.append(member)
            elif name in self.used_attributes:
                self.pending_nodes.append((module, member))
            else:
                self.unused_members[name].append((module, member))
        return ast.ClassDef(node.name, node.bases, node.keywords, body, node.decorator_list, node.type_params)


def _is_exempt(module: str) -> bool:
    return any(module == name or module.startswith(f"{name}.") for name in EXEMPT_MODULES)


def _get_member_name(member: ast.stmt) -> str:
    if isinstance(member, ast.AnnAssign):
        return ast.unparse(member.target)
    return member.name if isinstance(member, ast.FunctionDef) else ""


@cache
def _unparse_node(node: ast.stmt) -> str:
    return ast.unparse(node)


@cache
def _collect_references(root: ast.stmt) -> tuple[frozenset[str], frozenset[str]]:
    """Return the global names and the attributes that `root` may use. A string may be either."""
    names, attributes = set(), set()
    for node in ast.walk(root):
        match node:
            case ast.Name(id=name):
                names.add(name)
            case ast.Attribute(attr=name) | ast.keyword(arg=str(name)):
                attributes.add(name)
            case ast.Constant(value=str(name)) if name.isidentifier():
                names.add(name)
                attributes.add(name)
    return frozenset(names), frozenset(attributes)


def _find_source_file(module: str, package_directory: Path) -> Path | None:
    top_level, *parts = module.split(".")
    if top_level == "rolecall":
        # Installed, flows/ and tasks/ are inside the package directory. In a checkout they are beside it.
        paths = (root.joinpath(*parts) for root in (package_directory, package_directory.parent))
        files = (file for path in paths for file in (path.with_suffix(".py"), path / "__init__.py"))
        return next(filter(Path.is_file, files), None)
    return None


@cache
def _index_module(module: str, package_directory: Path) -> _ModuleIndex | None:
    file = _find_source_file(module, package_directory)
    return _index_file(file) if file else None


@cache
def _index_file(file: Path) -> _ModuleIndex:
    tree, index = ast.parse(file.read_bytes()), _ModuleIndex(defaultdict(list), defaultdict(list), [])
    for node in _walk_statements(tree):
        match node:
            case ast.Import(names=aliases):
                for alias in aliases:
                    index.imports[alias.asname or alias.name.partition(".")[0]].append((alias.name, None))
            case ast.ImportFrom(module=str(source_module), names=aliases):
                for alias in aliases:
                    index.imports[alias.asname or alias.name].append((source_module, alias.name))
            case ast.Module() | ast.ClassDef() | ast.FunctionDef() if ast.get_docstring(node, clean=False):
                del node.body[0]
    for statement in tree.body:
        if names := _get_defined_names(statement):
            for name in names:
                index.definitions[name].append(statement)
        elif not all(isinstance(node, _IMPORT_STATEMENTS) for node in _walk_statements(statement)):
            index.side_effects.append(statement)
    return index


def _walk_statements(root: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, but several times faster because it skips expressions."""
    yield root
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(root, field, ()):
            yield from _walk_statements(child)


def _get_defined_names(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.TypeAlias(name=ast.Name(id=name)):
            return [name]
        case ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
        case ast.Assign(targets=targets):
            nodes = (node for target in targets for node in ast.walk(target))
            return [
                node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            ]
    return []
