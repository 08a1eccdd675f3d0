"""Reader for Markdown, which takes the title and date from the front matter."""

import re
from pathlib import Path

from markdown_it import MarkdownIt
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from rolecall.ingestion.content import ArticleContent, check_length
from rolecall.ingestion.dates import parse_iso_dates
from rolecall.ingestion.markup import extract_content
from rolecall.ingestion.plain_text import read_plain

_FRONT_MATTER = re.compile(r"\s*---\s*[\r\n](\w+:.{0,20000}?)[\r\n]---(?:\s|\Z)", re.DOTALL)


def read_markdown(file: Path) -> ArticleContent:
    text, metadata, problems = read_plain(file).text, {}, []
    check_length(len(text))
    if front_matter := _FRONT_MATTER.match(text):
        text = text[front_matter.end() :]
        try:
            metadata = {
                name: value
                for name, value in YAML(typ="base").load(front_matter[1]).items()
                if isinstance(value, str)
            }
        except YAMLError, AttributeError:
            problems.append("The front matter is not valid YAML, so its title and date are not read.")
    content = extract_content(MarkdownIt().enable(["table", "strikethrough"]).render(text), {})
    (date,) = parse_iso_dates([metadata.get("date")])
    if metadata.get("date") and not date:
        problems.append(f"The date {metadata['date']!r:.60} is ambiguous or invalid. Write it as YYYY-MM-DD.")
    return content._replace(title=metadata.get("title") or content.title, date=date, problems=problems)
