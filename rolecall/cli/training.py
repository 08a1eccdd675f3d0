"""Commands that train and measure."""

from typing import Annotated

import typer

from rolecall.cli.options import (
    ModelOption,
    OntologyOption,
    OutOption,
    RecipeOption,
    SetOption,
    StoreOption,
    print_message,
    run_flow,
)

app = typer.Typer()


@app.command("train")
def train_heads(
    data: Annotated[
        list[str], typer.Argument(metavar="DATA...", help="Corpus directories or labelled .jsonl files.")
    ],
    out: OutOption,
    ontology: OntologyOption = None,
    store: StoreOption = None,
    recipe: RecipeOption = None,
    pairs: SetOption = None,
) -> None:
    """Train the heads on labelled documents."""
    run_flow("train", store, recipe, pairs, data=data, out=out, ontology=ontology)


@app.command("distil")
def distil_matcher(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Photos, or files and directories that contain photos."),
    ],
    out: OutOption,
    ontology: OntologyOption = None,
    store: StoreOption = None,
    recipe: RecipeOption = None,
    pairs: SetOption = None,
) -> None:
    """Label photos with GenEARL, and train the matcher on them."""
    run_flow("distil", store, recipe, pairs, inputs=inputs, out=out, ontology=ontology)


@app.command("score")
def score_predictions(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="A documents file or a corpus directory.")],
    predicted: Annotated[
        str, typer.Argument(metavar="PREDICTED", help="An output directory or a documents file.")
    ],
    out: OutOption,
    against: Annotated[
        str | None, typer.Option(metavar="PREDICTED", help="Predictions to compare with.")
    ] = None,
    ontology: OntologyOption = None,
    store: StoreOption = None,
    recipe: RecipeOption = None,
    pairs: SetOption = None,
) -> None:
    """Score predictions against gold labels, strictly and as the papers do."""
    run_flow(
        "score",
        store,
        recipe,
        pairs,
        gold=gold,
        predicted=predicted,
        out=out,
        against=against,
        ontology=ontology,
    )


@app.command("benchmark")
def run_benchmark(
    name: Annotated[str, typer.Argument(metavar="NAME", help="m2e2, or any name for this data's history.")],
    out: OutOption,
    data: Annotated[str, typer.Argument(metavar="DATA", help="M2E2's directory, or a documents file.")] = "",
    ontology: OntologyOption = None,
    model: ModelOption = None,
    accept: Annotated[bool, typer.Option("--accept", help="Make this run the baseline.")] = False,
    store: StoreOption = None,
    recipe: RecipeOption = None,
    pairs: SetOption = None,
) -> None:
    """Run and score each setting of a benchmark, and compare with its baseline."""
    data_parameters = {"name": name, "data": data} if data else {"data": name}
    run_flow(
        "benchmark",
        store,
        recipe,
        pairs,
        **data_parameters,
        out=out,
        ontology=ontology,
        model=model,
        accept=accept,
    )


@app.command("rate")
def sample_descriptions(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="A documents file with labelled photos.")],
    results: Annotated[str, typer.Argument(metavar="DIR", help="Its output directory, from GenEARL.")],
    out: OutOption,
    size: Annotated[int, typer.Option(min=1, max=1000, help="The number of descriptions.")] = 100,
    seed: Annotated[int, typer.Option(help="The seed of the sample.")] = 0,
    ontology: OntologyOption = None,
) -> None:
    """Write a sample of GenEARL's descriptions for people to rate."""
    from rolecall.evaluation.rating import write_rating_sample
    from rolecall.flows.pipelines.common import (
        read_gold,
        resolve_input_path,
        resolve_ontology,
        resolve_output_directory,
    )
    from rolecall.outputs.reader import OutputReader

    documents, gold_ontology = read_gold(resolve_input_path(gold), resolve_ontology(ontology))
    print_message(
        write_rating_sample(
            OutputReader(resolve_input_path(results)),
            documents,
            gold_ontology,
            resolve_output_directory(out),
            size=size,
            seed=seed,
        )
    )


@app.command("ablate")
def run_ablation(
    grid: Annotated[
        str, typer.Argument(metavar="GRID", help="A YAML grid, or a built-in one such as table2.")
    ],
    out: OutOption,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would be computed.")] = False,
    store: StoreOption = None,
    recipe: RecipeOption = None,
    pairs: SetOption = None,
) -> None:
    """Train and score each variant of a grid with each seed, reusing cached results."""
    run_flow("ablate", store, recipe, pairs, grid=grid, out=out, dry_run=dry_run)
