"""The command that checks, tries and writes an ontology."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rolecall.cli.options import ModelOption, StoreOption, print_message
from rolecall.utils.json_lines import serialize_json_line
from rolecall.utils.temporary_directories import create_temporary_directory

if TYPE_CHECKING:
    from rolecall.config.ontology import Ontology

app = typer.Typer()


@app.command("ontology")
def check_ontology(
    source: Annotated[
        str, typer.Argument(metavar="FILE", help="A YAML file, a built-in name, or a corpus directory.")
    ],
    sentence: Annotated[
        str | None, typer.Option("--try", metavar="SENTENCE", help="Show the events found in it.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the ontology to this new file.")
    ] = None,
    model: ModelOption = None,
    store: StoreOption = None,
) -> None:
    """Validate an ontology, test it on a sentence, or write a corpus's ontology as YAML."""
    from rolecall.config.ontology import load_ontology, resolve_ontology_file, save_ontology
    from rolecall.errors import RolecallError
    from rolecall.reports.ontology_review import format_outline, list_warnings

    if sentence is not None and not sentence.strip():
        raise RolecallError('--try is empty. Pass a sentence: --try "Police arrested a man."')
    if sentence is None and (model or store):
        raise RolecallError('--model and --store require --try. Add --try "A sentence."')
    if (path := resolve_ontology_file(source)).is_dir():
        from rolecall.corpora.datasets import read_corpus_ontology

        loaded_ontology = read_corpus_ontology(path)
    else:
        loaded_ontology = load_ontology(path)
    if out:
        save_ontology(loaded_ontology, out.expanduser())
    heading, *type_lines = format_outline(loaded_ontology)
    print_message(f"{source}: {heading}")
    for line in [] if out or sentence else type_lines:
        print_message(line)
    for warning in list_warnings(loaded_ontology):
        print_message(f"Warning: {warning}")
    if out:
        print_message(f"Written to {out}")
    for line in ["", *_preview_extraction(loaded_ontology, sentence, model, store)] if sentence else []:
        print_message(line)


def _preview_extraction(
    loaded_ontology: Ontology, sentence: str, model: str | None, store: str | None
) -> list[str]:
    from rolecall.api import extract
    from rolecall.config.ontology import save_ontology
    from rolecall.config.settings import load_settings
    from rolecall.extraction.heads import Heads
    from rolecall.reports.ontology_review import MIN_REPORTED_SCORE, format_predictions
    from rolecall.utils.progress import show_progress

    settings = Heads(model and Path(model).expanduser()).bind_settings(load_settings())
    with create_temporary_directory() as temporary_directory, show_progress():
        save_ontology(loaded_ontology, ontology := Path(temporary_directory, "ontology.yaml"))
        (document := Path(temporary_directory, "sentence.jsonl")).write_bytes(
            serialize_json_line({"id": "try", "text": sentence})
        )
        preview_settings = {"trigger_threshold": min(MIN_REPORTED_SCORE, settings.trigger_threshold)}
        result = extract(document, ontology=ontology, model=model, store=store, settings=preview_settings)
    return [
        *format_predictions(result.events.to_dict("records"), result.candidates.to_dict("records"), settings),
        *(f"Problem: {reason}" for reason in result.problems.reason),
    ]
