"""Writes JSON Lines. `rolecall.ingestion.jsonl` reads them."""

import json

from rolecall.utils.rows import Row

# JSON allows these characters in a string, but editors treat them as line terminators.
_LINE_TERMINATOR_ESCAPES = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def serialize_json_line(row: Row) -> bytes:
    """Return `row` as one line of UTF-8. An unpaired surrogate becomes a JSON escape."""
    line = json.dumps(row, ensure_ascii=False).translate(_LINE_TERMINATOR_ESCAPES)
    return f"{line}\n".encode(errors="backslashreplace")
