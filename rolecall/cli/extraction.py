"""The commands that run extraction, prepare it, or rebuild its report."""

from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli.options import (
    ModelOption,
    OntologyOption,
    OutOption,
    RecipeOption,
    SetOption,
    StoreOption,
    parse_pairs,
    print_message,
    run_flow,
)

app = typer.Typer()


@app.command()
def extract(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...", help="Files, directories, globs, zip files, URLs, or - for standard input."
        ),
    ],
    out: OutOption,
    ontology: OntologyOption = None,
    model: ModelOption = None,
    given: Annotated[
        str, typer.Option(metavar="events,mentions,boxes", help="Labels to take from the input.")
    ] = "",
    store: StoreOption = None,
    recipe: RecipeOption = None,
    pairs: SetOption = None,
    text_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column of a table that holds the text.")
    ] = None,
    fetch_photos: Annotated[
        bool, typer.Option("--fetch-photos", help="Download the photos that pages link to.")
    ] = False,
    any_language: Annotated[
        bool, typer.Option("--any-language", help="Also search text that is not English.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what is cached and what would be computed. Write nothing.")
    ] = False,
) -> None:
    """Find the events in articles and photos, and who played which role."""
    from rolecall.flows.pipelines.private_inputs import register_private_inputs

    with register_private_inputs(inputs) as public_names:
        run_flow(
            "extract",
            store,
            recipe,
            pairs,
            inputs=public_names,
            out=out,
            ontology=ontology,
            model=model,
            given=given.replace(",", " ").split(),
            text_column=text_column,
            fetch_photos=fetch_photos,
            any_language=any_language,
            dry_run=dry_run,
        )


@app.command("report")
def rebuild_report(
    directory: Annotated[str, typer.Argument(metavar="DIRECTORY", help="An output directory of `extract`.")],
) -> None:
    """Build report.html again from an output directory."""
    from rolecall.ingestion.fetch import fetch_path
    from rolecall.outputs.reader import OutputReader
    from rolecall.outputs.writer import parse_output_directory, rebuild_output_file
    from rolecall.reports.extraction import REPORT_FILENAME, render_extraction_page

    def open_output() -> OutputReader:
        (output := OutputReader(fetch_path(str(destination)))).require_extraction()
        return output

    destination = parse_output_directory(directory)
    # Writing would create a local directory that does not exist, so it is validated first.
    if isinstance(destination, Path):
        open_output()
    rebuild_output_file(destination, REPORT_FILENAME, lambda: render_extraction_page(open_output()).encode())
    print_message(f"Report: {destination / REPORT_FILENAME}")


@app.command()
def download(
    model: ModelOption = None,
    recipe: RecipeOption = None,
    pairs: SetOption = None,
    text: Annotated[bool, typer.Option(help="The models for text.")] = True,
    photos: Annotated[bool, typer.Option(help="The models for photos.")] = True,
) -> None:
    """Download the models that `extract` needs, so that it then runs offline."""
    from rolecall.cache import store
    from rolecall.config.ontology import load_ontology
    from rolecall.config.settings import load_settings
    from rolecall.errors import RolecallError
    from rolecall.extraction.heads import Heads
    from rolecall.flows.pipelines.extraction import Pipeline
    from rolecall.runtime.context import RunContext
    from rolecall.utils.progress import show_progress

    settings, heads = load_settings(recipe, parse_pairs(pairs)), Heads(model)
    context = RunContext(heads.bind_settings(settings) if model else settings, store.Store())
    failures = []
    for spec in Pipeline(context, load_ontology(), heads).get_required_models(
        has_text=text, has_photos=photos
    ):
        try:
            with show_progress():
                resolved_model = context.resolve_model(spec)
            print_message(f"{resolved_model.name}: {resolved_model.path}")
        except RolecallError as error:
            failures.append(str(error))
    if failures:
        raise RolecallError(" ".join(failures))


@app.command()
def demo(out: OutOption = "rolecall-demo", store: StoreOption = None) -> None:
    """Extract the incidents of three invented articles and a photo."""
    from rolecall.cli.demo import copy_demo_inputs

    extract([str(copy_demo_inputs())], out, store=store)


@app.command("serve")
def run_server(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 selects a free port.")] = 4200,
    benchmark: Annotated[
        Path | None, typer.Option(metavar="DATA", exists=True, help="Rerun this benchmark nightly.")
    ] = None,
    every: Annotated[
        int | None, typer.Option(metavar="SECONDS", min=1, help="Rerun it at this interval instead.")
    ] = None,
) -> None:
    """Start a Prefect server and worker on this machine, with a deployment for each flow."""
    from rolecall.server.serve import run_server

    run_server(port, benchmark, every)
