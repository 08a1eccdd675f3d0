"""Reads and writes YAML files, with errors that give the line number and the fix."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from rolecall.errors import RolecallError
from rolecall.utils.files import read_text
from rolecall.utils.yaml_syntax import CURLY_QUOTES, describe_syntax_error

MAX_BYTES = 16 << 20


class _VerbatimConstructor(SafeConstructor):
    """Keeps `true`, `007` and `1.10` as strings, and normalizes curly quotes and no-break spaces."""

    def construct_text(self, node: ScalarNode) -> str:
        return _format_node(node)

    def construct_number(self, node: ScalarNode) -> float | str:
        number: float = SafeConstructor.yaml_constructors[str(node.tag)](self, node)
        return number if str(number) == node.value else self.construct_text(node)


for _tag in ("str", "bool", "timestamp"):
    _VerbatimConstructor.add_constructor(f"tag:yaml.org,2002:{_tag}", _VerbatimConstructor.construct_text)
for _tag in ("int", "float"):
    _VerbatimConstructor.add_constructor(f"tag:yaml.org,2002:{_tag}", _VerbatimConstructor.construct_number)


def read_yaml(path: Path) -> Any:
    """Return the content of `path`, with the standard YAML types."""
    return _parse_yaml(path, SafeConstructor)[1]


class YamlFile:
    """A YAML file whose scalars keep their source text, and whose values can be located by line."""

    def __init__(self, path: Path) -> None:
        self._root, self.content = _parse_yaml(path, _VerbatimConstructor)

    def find_line(self, key_path: Sequence[object]) -> int:
        """Return the 1-based line of the longest prefix of `key_path` (keys and indices) that exists."""
        node, line_index = self._root, 0
        for key in key_path:
            if not (entry := _get_entries(node).get(str(key))):
                break
            line_index, node = entry[0].start_mark.line, entry[1]
        return line_index + 1


def _parse_yaml(path: Path, constructor: type[SafeConstructor]) -> tuple[Node | None, Any]:
    """Return the root node and the content of `path`. Both are None for an empty file."""
    text, yaml = read_text(path, MAX_BYTES), YAML(typ="safe", pure=True)
    yaml.Constructor = constructor
    try:
        root: Node | None = yaml.compose(text)
        return root, root and yaml.constructor.construct_document(root)
    except MarkedYAMLError as error:
        line_number, fix = describe_syntax_error(text, error)
        raise RolecallError(f"{path}, line {line_number}: {fix}") from error
    except ReaderError as error:
        line_number = text.count("\n", 0, error.position) + 1
        raise RolecallError(
            f"{path}, line {line_number}: it has the non-printable character "
            f"{text[error.position]!r}. Remove it"
        ) from error
    except (YAMLError, TypeError, ValueError, RecursionError) as error:
        raise RolecallError(f"{path} is not YAML: {' '.join(str(error).split())}") from error


def write_yaml(path: Path, content: Any) -> None:
    """Write `content` to `path`, preserving the order of keys. An existing file is an error."""
    yaml = YAML(typ="safe", pure=True)
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.width = 110
    yaml.indent(mapping=2, sequence=4, offset=2)
    try:
        with path.open("x", encoding="utf-8") as file:
            yaml.dump(content, file)
    except FileExistsError as error:
        raise RolecallError(f"{path} exists already. Remove it, or choose another name.") from error
    except OSError as error:
        raise RolecallError(f"{path} can't be written: {error.strerror}.") from error


def _format_node(node: Node) -> str:
    text = str(node.value).replace("\xa0", " ")
    closing_quote = isinstance(node, ScalarNode) and not node.style and CURLY_QUOTES.get(text[:1])
    return (
        text[1:-1] if closing_quote and text.endswith(closing_quote) and text[0] not in text[1:-1] else text
    )


def _get_key_name(key: Node) -> str:
    return "None" if str(key.tag).endswith(":null") else _format_node(key)


def _get_entries(node: Node | None) -> dict[str, tuple[Node, Node]]:
    """Return, by key or index, the node where each entry of `node` starts and the node of its value."""
    if isinstance(node, MappingNode):
        return {_get_key_name(key): (key, value) for key, value in node.value}
    if isinstance(node, SequenceNode):
        return {str(index): (item, item) for index, item in enumerate(node.value)}
    return {}
