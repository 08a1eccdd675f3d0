"""Times one epoch of the matcher over stored features against full T5-base fine-tuning. Prints Markdown.

Usage: python benchmarks/training.py
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

from harness import DATA

from rolecall.server.session import open_prefect_session

ONE_EPOCH = {
    "text_epochs": 1,
    "fewest_steps": 0,
    "validation_share": 0,
    "map_to_news": False,
    "mentions": "head",
}
# Fine-tuning is timed on a sample: a whole epoch would take most of an hour.
FINE_TUNED_EVENTS = 128


def measure_throughput(recipe, views, store_url):
    """Return the event count and events per second, excluding reading, encoding and checkpoints."""
    from torch.optim.optimizer import register_optimizer_step_post_hook

    from rolecall.cache.store import Store
    from rolecall.config.settings import load_settings
    from rolecall.flows.pipelines.training import train_all_heads
    from rolecall.models.matcher import Matcher
    from rolecall.runtime.context import RunContext

    step_starts, step_end_times, original_forward = [], [], Matcher.forward

    def record_forward(matcher, frames):
        step_starts.append((time.perf_counter(), len(frames)))
        return original_forward(matcher, frames)

    Matcher.forward = record_forward
    with (
        register_optimizer_step_post_hook(lambda *_: step_end_times.append(time.perf_counter())),
        tempfile.TemporaryDirectory() as output_directory,
    ):
        train_all_heads(
            RunContext(load_settings(recipe, ONE_EPOCH), Store(store_url)), views, Path(output_directory)
        )
    Matcher.forward = original_forward
    event_count = sum(batch_size for _, batch_size in step_starts)
    return event_count, event_count / (step_end_times[-1] - step_starts[0][0])


def main(store_url):
    from rolecall.corpora import wikievents
    from rolecall.training.labels import build_corpus_views

    view = build_corpus_views(wikievents.read_corpus(DATA / "wikievents"))[0]
    event_sentences = [sentence for sentence in view.sentences if sentence.events]
    sample = [
        replace(sentence, events=sentence.events[:1])
        for sentence in event_sentences[:: len(event_sentences) // FINE_TUNED_EVENTS][:FINE_TUNED_EVENTS]
    ]
    stored_count, stored_rate = measure_throughput(
        None, [replace(view, sentences=event_sentences)], store_url
    )
    tuned_count, tuned_rate = measure_throughput("paper", [replace(view, sentences=sample)], store_url)
    print("| training the matcher on WikiEvents | events | events a second |\n|---|---|---|")
    print(f"| default recipe, over stored features | {stored_count:,} | {stored_rate:,.0f} |")
    print(f"| `paper` recipe, all of T5-base | {tuned_count:,} | {tuned_rate:.1f} |")
    print(f"| ratio | | {stored_rate / tuned_rate:.0f} × |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as store_directory, open_prefect_session():
        from prefect import flow

        flow(main)(store_directory)
