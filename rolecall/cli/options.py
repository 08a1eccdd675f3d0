"""The options that commands share, and the function that runs a flow."""

import importlib
import re
from typing import Annotated, Any

import typer

OutOption = Annotated[str, typer.Option(metavar="DIR", help="The output directory, or an fsspec URL.")]
OntologyOption = Annotated[
    str | None, typer.Option(metavar="NAME|FILE", help="Event types and roles: ace, kairos, … or YAML.")
]
ModelOption = Annotated[str | None, typer.Option(metavar="DIR", help="Heads from `rolecall train`.")]
StoreOption = Annotated[
    str | None, typer.Option(metavar="URL", help="Where results are cached: a directory or fsspec URL.")
]
RecipeOption = Annotated[
    str | None, typer.Option(metavar="NAME|FILE", help="A named set of settings, or a YAML file.")
]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One setting. May be repeated.")
]


def parse_pairs(pairs: list[str] | None) -> dict[str, str]:
    from rolecall.errors import RolecallError

    settings = {}
    for key, separator, value in (pair.partition("=") for pair in pairs or []):
        if not separator:
            raise RolecallError(f"--set {key!r} has no value. Write it as --set {key}=VALUE.")
        settings[key.strip()] = value.strip()
    return settings


def run_flow(
    name: str, store: str | None, recipe: str | None, pairs: list[str] | None, /, **parameters: Any
) -> None:
    from rolecall.config.settings import load_settings
    from rolecall.server.session import open_prefect_session, prestart_server
    from rolecall.utils.progress import show_progress

    settings = parse_pairs(pairs)
    # The flow validates these too, but only after Prefect has started and recorded them.
    load_settings(recipe, settings)
    from rolecall.cache.store import resolve_store_url
    from rolecall.config.ontology import load_ontology
    from rolecall.utils.urls import is_url, reject_url_secrets

    for parameter_name, value in parameters.items():
        for text in value if isinstance(value, list) else [value]:
            reject_url_secrets(str(text), allow_wildcards=parameter_name == "inputs")
    if not is_url(parameters.get("ontology") or ""):
        load_ontology(parameters.get("ontology"))
    store_url = resolve_store_url(store)
    prestart_server()
    try:
        with show_progress():
            flow = getattr(importlib.import_module(f"rolecall.flows.{name}"), name)
            with open_prefect_session():
                record = flow(**parameters, store=store_url, recipe=recipe, settings=settings)
    except KeyboardInterrupt:
        print_message("Stopped. Completed shards are in the store, and the next run reuses them.", err=True)
        raise
    print_message("\n".join(record["summary"]))


def print_message(text: str, *, err: bool = False) -> None:
    # A file name may contain terminal control characters.
    typer.echo(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text), err=err)
