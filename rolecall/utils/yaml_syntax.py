"""Locates the cause of a YAML syntax error, which often precedes the line that the parser reports."""

import json
import re

from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError

# A key may contain a colon, as long as no space follows it.
_ENTRY = re.compile(r"(?P<prefix> *(?:- +|[^\s\[{\"'#](?:(?!: ).)*: +))(?P<value>\S(?:.*\S)?)\s*")
_CLOSING_BRACKETS = {"[": "]", "{": "}"}
CURLY_QUOTES = {"“": "”", "‘": "’", "„": "“"}


def describe_syntax_error(text: str, error: MarkedYAMLError) -> tuple[int, str]:
    """Return the 1-based number of the line of `text` that caused `error`, and the fix."""
    lines = re.split(r"\r\n?|\n", text)
    error_index = min(error.problem_mark.line, len(lines) - 1)
    context_index = error.context_mark.line if error.context_mark else error_index
    problem = str(error.problem)
    if isinstance(error, DuplicateKeyError):
        key = "".join(re.findall(r'key ("[^"]*")', problem)[:1])
        return error_index + 1, f"the key {key} is a duplicate of one above it. Rename one, or merge the two"
    if "\t" in lines[error_index] and "\\t" in problem:
        return error_index + 1, "it has a tab. Use spaces, two for each level"
    content_indices = [
        index
        for index in range(error_index)
        if lines[index].strip() and not lines[index].lstrip().startswith("#")
    ]
    for index in [*content_indices[-1:], error_index]:
        if invalid_indent := re.match(r" *([^\S ])", lines[index]):
            return (
                index + 1,
                f"it is indented with the character {invalid_indent[1]!r}. Use spaces, two for each level",
            )
    if lines[error_index].lstrip().startswith("```"):
        return error_index + 1, "it is the fence of a Markdown code block. Remove it, and the one at the end"
    if "expected ':'" in problem:
        return context_index + 1, _describe_missing_colon(lines[context_index])
    # An unclosed quote extends to the next quote character, which may be on any later line.
    quoted_indices = [index for index in content_indices if re.search("[\"']", lines[index])][-1:]
    candidate_indices = [context_index] * ("flow" in str(error.context) or "quoted" in str(error.context))
    for index in [
        *candidate_indices,
        *(index for index in quoted_indices if _has_unclosed_quote(lines[index])),
        error_index,
    ]:
        if fix := _describe_value_error(lines[index]):
            return index + 1, fix
    if "quoted" in str(error.context) and "end of stream" in problem:
        return context_index + 1, "a quote is never closed. Close it, or remove it"
    if "mapping values" in problem and content_indices and _lacks_colon(lines[content_indices[-1]]):
        return content_indices[-1] + 1, _describe_missing_colon(lines[content_indices[-1]])
    if content_indices and ("mapping values" in problem or "block" in problem):
        return _describe_indentation_error(lines, error_index, content_indices)
    return (
        error_index + 1,
        f'{problem}. Check the indentation there, and put "quotes" around text with punctuation',
    )


def _has_unclosed_quote(line: str) -> bool:
    entry = _ENTRY.fullmatch(line)
    return bool(entry and entry["value"][0] in "\"'" and entry["value"].count(entry["value"][0]) == 1)


def _describe_value_error(line: str) -> str | None:
    if not (entry := _ENTRY.fullmatch(line)):
        return None
    prefix, value = entry["prefix"].lstrip(), re.sub(r"(?<!\s)\s+#.*", "", entry["value"])
    first_character = value[0]

    def quote_value(text: str) -> str:
        return prefix + json.dumps(text, ensure_ascii=False)

    if first_character in CURLY_QUOTES or (_has_unclosed_quote(line) and value[-1] in CURLY_QUOTES.values()):
        return f"it has curly quotes. Use straight ones: {quote_value(value[1:].rstrip('”’“'))}"
    if _has_unclosed_quote(line):
        return f"the quote is never closed. Write: {quote_value(value[1:])}"
    if first_character in "\"'":
        if re.fullmatch(r"""("([^"\\]|\\["\\nt])*"|'([^']|'')*')""", value):
            return None
        unquoted_value = value[1:].removesuffix(first_character)
        return f"it has a quote or a \\ inside its quotes. Write: {quote_value(unquoted_value)}"
    if first_character == "[" and re.match(r"\[[^\[\]]*\] *[^\s,\]]", value):
        return f'text that starts with [ needs "quotes". Write: {quote_value(value)}'
    if first_character in _CLOSING_BRACKETS:
        closing_bracket = _CLOSING_BRACKETS[first_character]
        if value.count(first_character) > value.count(closing_bracket):
            return f"the {first_character} is never closed. End the list with {closing_bracket}"
        return None
    if re.search(r":( |$)", value) and not prefix.startswith("-"):
        return f'text with a colon needs "quotes". Write: {quote_value(value)}'
    if first_character in "*@`%!":
        return f'text that starts with {first_character} needs "quotes". Write: {quote_value(value)}'
    return None


def _lacks_colon(line: str) -> bool:
    return not re.search(r":( |$)|^ *- ", line)


def _describe_missing_colon(line: str) -> str:
    if ":\xa0" in line:
        return "the space after the colon is a no-break space. Type it again"
    return f"{line.strip()!r:.60} needs a colon and a space after its key, as in `key: value`"


def _describe_indentation_error(
    lines: list[str], error_index: int, content_indices: list[int]
) -> tuple[int, str]:
    def get_indentation(index: int) -> int:
        return len(lines[index]) - len(lines[index].lstrip(" "))

    def get_key(index: int) -> str:
        return lines[index].split()[0] if lines[index].strip() else ""

    previous_index = content_indices[-1]
    # If the previous line is misindented, the parser reports the line where correct indentation resumes.
    if len(content_indices) > 1 and get_indentation(previous_index) < get_indentation(error_index):
        earlier_index = content_indices[-2]
        opens_block = lines[earlier_index].rstrip().endswith(":")
        if (
            get_indentation(previous_index) <= get_indentation(earlier_index)
            if opens_block
            else get_indentation(error_index) == get_indentation(earlier_index)
        ):
            error_index, previous_index = previous_index, earlier_index
    # An earlier occurrence of the same key gives the expected indentation.
    reference_index = next(
        (
            index
            for index in reversed(content_indices)
            if index < error_index and get_key(index) == get_key(error_index)
        ),
        None,
    )
    fix = (
        f"Indent it by {get_indentation(reference_index)}, like line {reference_index + 1}"
        if reference_index is not None and get_indentation(reference_index) != get_indentation(error_index)
        else f"Align it with its sibling keys, or indent it two spaces more than its parent; "
        f"line {previous_index + 1} has {get_indentation(previous_index)}"
    )
    return (
        error_index + 1,
        f"its indentation of {get_indentation(error_index)} spaces does not match the adjacent lines. {fix}",
    )
