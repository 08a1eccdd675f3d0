"""The registry of readers, and detection of file types. docs/contributing.md shows how to add a reader."""

import re
from importlib import import_module
from pathlib import PurePath
from typing import Any

import filetype

from rolecall.core import photos

HTML_SUFFIXES = frozenset([".html", ".htm", ".xhtml", ".shtml"])
# By suffix, the reader as `module.function` within this package.
ARTICLE_READERS = {
    ".txt": "plain_text.read_plain",
    **dict.fromkeys(HTML_SUFFIXES, "web_pages.read_page"),
    **dict.fromkeys([".mhtml", ".mht"], "web_pages.read_single_file_page"),
    **dict.fromkeys([".md", ".markdown"], "markdown.read_markdown"),
    ".docx": "docx.read_word",
    ".pdf": "pdf.read_pdf",
}
TABLE_READERS = {
    **dict.fromkeys([".csv", ".tsv"], "delimited.read_delimited"),
    **dict.fromkeys([".xlsx", ".xlsm"], "workbooks.read_workbook"),
    ".parquet": "parquet.read_parquet",
    ".json": "records.read_json",
    **dict.fromkeys([".jsonl", ".ndjson"], "records.read_json_lines"),
}
SUFFIXES = frozenset([*ARTICLE_READERS, *TABLE_READERS, *photos.SUFFIXES, ".zip"])
SYSTEM_FILES = frozenset(["__macosx", "desktop.ini", "thumbs.db", "icon\r", "$recycle.bin", "@eadir"])
_FILE_SIGNATURES = {
    ".json": rb'(?:\[\s*)?\{\s*"|\[\s*"[^\n]*",',
    ".html": rb"(?is)(?:<!--.*?-->\s*|<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body|article)\b",
    ".parquet": rb"PAR1",
    # A header row has no space after its separators.
    ".csv": rb'(?:"?[\w.]{0,40}"?(?:[,;\t]"?\w[\w .]{0,40}"?)+)\r?\n',
}


def get_reader(file: PurePath) -> Any:
    """Return the reader for `file`'s suffix. It is imported on demand, since parser libraries load slowly."""
    module, function = (ARTICLE_READERS | TABLE_READERS)[file.suffix.lower()].split(".")
    return getattr(import_module(f"rolecall.ingestion.{module}"), function)


def is_visible(path: str | PurePath) -> bool:
    return not any(
        component.startswith((".", "~$")) or component.lower() in SYSTEM_FILES
        for component in PurePath(path).parts
    )


def detect_suffix(header: bytes) -> str:
    """Return the suffix for a file that starts with `header`, for standard input and URLs without one."""
    if (suffix := f".{filetype.guess_extension(header)}") in SUFFIXES:
        return suffix
    # The signatures are ASCII, which UTF-16 pads with NUL bytes.
    header = header.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return next((suffix for suffix, pattern in _FILE_SIGNATURES.items() if re.match(pattern, header)), ".txt")
