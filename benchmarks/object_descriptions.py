"""Times GenEARL's object descriptions against one `generate` call per object. Prints Markdown.

Usage: python benchmarks/object_descriptions.py [PHOTOS]
"""

import sys
import tempfile
from functools import partial

from harness import DATA, measure_seconds

from rolecall.server.session import open_prefect_session


def generate_sequentially(network, model, questions):
    """Call `network.generate` once per crop, with the precision, prompts and stop tokens of `model`."""
    for question in questions:
        crops = [view._replace(style="crop").render_image() for view in question.views]
        inputs = model.processor(text=[model._render_prompt(question)], images=[crops], return_tensors="pt")
        network.generate(
            **inputs.to(model.device.name),
            do_sample=False,
            max_new_tokens=question.max_tokens,
            eos_token_id=model.stop_ids + model._sentence_ends,
        )


def main(store_url, photo_count):
    from rolecall.cache.store import Store
    from rolecall.config.ontology import load_ontology
    from rolecall.config.settings import load_settings
    from rolecall.flows.pipelines.genearl.describe_objects import build_description_question, describe_objects
    from rolecall.flows.pipelines.genearl.pipeline import GenEarl
    from rolecall.models.device import choose_device
    from rolecall.models.genearl.local import load_local_model
    from rolecall.models.genearl.prompts import load_prompt
    from rolecall.models.hub import resolve_model
    from rolecall.runtime.context import RunContext

    examples = str(DATA / "photos" / "labelled.jsonl")
    context = RunContext(
        load_settings("genearl", {"examples": examples, "use_classes": False}), Store(store_url)
    )
    cases, prompt = (
        GenEarl(context, load_ontology()).example_cases[:photo_count],
        load_prompt("describe", "pointed"),
    )
    questions = [
        build_description_question(context, case, detected_object, prompt)
        for case in cases
        for detected_object in case.objects
    ]
    resolved_model = resolve_model(context.settings.vision_model, "vision_model")
    model = load_local_model(resolved_model, choose_device("auto", "auto"), True)
    network = type(model.network).from_pretrained(resolved_model.path, dtype=model.device.dtype)
    run_baseline = partial(generate_sequentially, network.to(model.device.name), model)
    run_baseline(questions[:1])
    rates = [
        len(questions) / measure_seconds(describe_objects, context, cases, prompt),
        len(questions) / measure_seconds(run_baseline, questions),
    ]
    print(f"| {len(questions)} objects in {len(cases)} photos | objects a second |\n|---|---|")
    print(f"| `describe_objects`, with the photos' encoding | {rates[0]:.2f} |")
    print(f"| one `generate` call for each crop | {rates[1]:.2f} |")
    print(f"| ratio | {rates[0] / rates[1]:.1f} × |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as store_directory, open_prefect_session():
        from prefect import flow

        flow(main)(store_directory, int(sys.argv[1]) if sys.argv[1:] else 20)
