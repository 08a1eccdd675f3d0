"""The manual against the product."""

import re
from pathlib import Path

from typer.main import get_command

from rolecall.cli.main import app
from rolecall.config.ontology import load_ontology
from rolecall.config.settings import Settings

ROOT = Path(__file__).resolve().parents[1]


def test_each_setting_is_documented_with_its_default():
    rows = re.findall(r"^\| (`.*?) \| (.*?) ?\|", (ROOT / "docs" / "settings.md").read_text(), re.MULTILINE)
    documented = {
        name.strip("`"): value.strip("`")
        for names, values in rows
        for name, value in zip(names.split(", "), values.split(", "), strict=False)
        if name.strip("`") in Settings.model_fields
    }
    assert documented.keys() == Settings.model_fields.keys()
    assert Settings.model_validate(documented).model_dump() == Settings().model_dump()


def list_anchors(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_links_resolve_to_files_and_headings():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("[a-z]*/*.md"), *ROOT.glob("[dt]*/*/README.md")]
    links = [
        (page, page.parent / (path or page.name), anchor)
        for page in pages
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert links
    assert [
        (page.name, target.name, anchor)
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in list_anchors(target))
    ] == []


def test_the_example_ontology_loads(tmp_path):
    example = re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / "ontology.md").read_text(), re.DOTALL)[1]
    (tmp_path / "mine.yaml").write_text(example)
    assert load_ontology(tmp_path / "mine.yaml").events["Business:Acquire"].role_names[0] == "Buyer"


def test_the_readme_lists_exactly_the_commands():
    documented = set(re.findall(r"`rolecall ([a-z-]+)", (ROOT / "README.md").read_text()))
    assert documented | {"demo"} == get_command(app).commands.keys()
