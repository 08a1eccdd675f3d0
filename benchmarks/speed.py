"""Measures Rolecall against its targets for speed and memory. Prints Markdown.

Usage: python benchmarks/speed.py [NAME...]    NAME is a key of BENCHMARKS. By default, all run.
BASELINE_STRIDE=N runs one in N of the baseline's batches, and scales their time.
"""

import json
import os
import statistics
import sys
from functools import cache, partial
from pathlib import Path

import pandas
from harness import (
    DATA,
    ROLECALL,
    copy_photos,
    load_news_sentences,
    measure_command,
    measure_empty_flow,
    measure_seconds,
    print_heading,
    print_row,
    run_benchmarks,
    write_articles,
)

import rolecall
from rolecall.outputs.writer import read_run_record

BASELINE = [sys.executable, Path(__file__).with_name("baseline.py")]
SENTENCE_COUNT, PHOTO_COUNT = 3000, 150
# The options that undo the defaults' speed-for-accuracy trade-offs.
REFERENCE_OPTIONS = ("--set", "precision=float32", "--set", "detector_size=800")
KEY_METRICS = {
    "m2e2": [
        ("raw input", "strict", "text", "event"),
        ("raw input", "strict", "text", "argument"),
        ("gold mentions, published triggers", "paper", "text", "argument"),
        ("gold mentions, gold triggers", "paper", "text", "argument"),
    ],
    "photos/labelled.jsonl": [
        ("raw input", "strict", "image", "event"),
        ("raw input", "strict", "image", "argument"),
        ("gold events, gold boxes", "strict", "image", "argument"),
    ],
}
notes = []


def measure_extract(input_directory, *options):
    """Measure `rolecall extract` on `input_directory`, with a separate store for each directory."""
    return measure_command(
        *ROLECALL,
        "extract",
        input_directory,
        "--out",
        f"{input_directory}-out",
        "--store",
        f"{input_directory}-store",
        *options,
    )


@cache
def measure_cold_run(work_directory, input_type, count):
    input_directory = work_directory / f"{count}-{input_type}"
    copy_photos(input_directory, count) if input_type == "photos" else write_articles(
        input_directory, 0, count
    )
    return input_directory, measure_extract(input_directory)


def compare_with_baseline(label, target, input_directory, rolecall_run, *baseline_arguments):
    baseline_run = measure_command(*BASELINE, *baseline_arguments, os.environ.get("BASELINE_STRIDE", "1"))
    baseline_seconds = baseline_run.seconds + float(baseline_run.output.split()[-1])
    print_row(
        label,
        f"≥ {target} × the baseline",
        f"{baseline_seconds / rolecall_run.seconds:.1f} ×",
        f"{rolecall_run.seconds:.1f} s, {baseline_seconds:.0f} s",
    )
    stored_bytes = sum(file.stat().st_size for file in Path(f"{input_directory}-store").rglob("*.parquet"))
    notes.append(
        f"Store, {label}: {stored_bytes / int(input_directory.name.split('-')[0]) / 1000:.0f} kB each."
    )
    stages = read_run_record(Path(f"{input_directory}-out"))["stages"]
    notes.append(
        "Seconds: " + ", ".join(f"{name} {stats['seconds']:.1f}" for name, stats in stages.items()) + "."
    )


def benchmark_text(work_directory):
    input_directory, rolecall_run = measure_cold_run(work_directory, "sentences", SENTENCE_COUNT)
    events = pandas.read_parquet(f"{input_directory}-out/events.parquet")
    texts = {file.stem: file.read_text() for file in input_directory.iterdir()}
    workload = {
        "sentences": load_news_sentences()[:SENTENCE_COUNT],
        "events": [
            texts[event.doc_id].split("\n\n")[texts[event.doc_id].count("\n\n", 0, event.start)]
            for event in events.itertuples()
        ],
    }
    (file := work_directory / "work.json").write_text(json.dumps(workload))
    compare_with_baseline(f"{SENTENCE_COUNT:,} sentences", 10, input_directory, rolecall_run, "text", file)


def benchmark_photos(work_directory):
    input_directory, rolecall_run = measure_cold_run(work_directory, "photos", PHOTO_COUNT)
    compare_with_baseline(
        f"{PHOTO_COUNT} photos", 4, input_directory, rolecall_run, "photos", input_directory
    )


def benchmark_accuracy(work_directory):
    def compute_scores(dataset, *options):
        output_directory = work_directory / "scores"
        measure_command(
            *ROLECALL, "benchmark", "speed", DATA / dataset, "--out", output_directory, "--accept", *options
        )
        table = pandas.read_parquet(output_directory / "scores.parquet")
        return table.set_index(["setting", "protocol", "modality", "task"]).f1.loc[KEY_METRICS[dataset]]

    reference_f1 = pandas.concat(compute_scores(dataset, *REFERENCE_OPTIONS) for dataset in KEY_METRICS)
    for precision in ("auto", "int8"):
        optimized_f1 = pandas.concat(
            compute_scores(dataset, "--set", f"precision={precision}") for dataset in KEY_METRICS
        )
        f1_loss = reference_f1 - optimized_f1
        setting, _, modality, task = f1_loss.idxmax()
        print_row(
            f"accuracy given up, `precision={precision}`",
            "≤ 1 F1",
            f"{f1_loss.max():.1f}",
            f"{modality} {task}s, {setting}",
        )
        print(
            pandas.DataFrame({"slow": reference_f1, precision: optimized_f1}).round(1).to_string(),
            file=sys.stderr,
        )


def benchmark_reruns(work_directory):
    empty_flow_seconds = measure_empty_flow()
    for input_type, count in (("sentences", SENTENCE_COUNT), ("photos", PHOTO_COUNT)):
        rerun_seconds = measure_extract(measure_cold_run(work_directory, input_type, count)[0]).seconds
        print_row(
            f"the {input_type} again, cached",
            "≤ 1.5 × an empty flow",
            f"{rerun_seconds / empty_flow_seconds:.2f} ×",
            f"{rerun_seconds:.1f} s, {empty_flow_seconds:.1f} s",
        )
    input_directory, cold_run = measure_cold_run(work_directory, "sentences", count := 10 * SENTENCE_COUNT)
    rerun_seconds = measure_extract(write_articles(input_directory, count, count + count // 100)).seconds
    time_fraction = f"{(rerun_seconds - empty_flow_seconds) / (cold_run.seconds - empty_flow_seconds):.1%}"
    print_row(
        f"{count:,} sentences again, 1% new",
        "≤ 5% of the cold time",
        time_fraction,
        f"{rerun_seconds:.1f} s, {cold_run.seconds:.0f} s",
    )


def benchmark_calls(work_directory):
    print_row("`rolecall --help`", "≤ 0.5 s", f"{measure_command(*ROLECALL, '--help').seconds:.2f} s", "")
    files = sorted(write_articles(work_directory / "calls", 0, 200).iterdir())
    _, *warm_seconds = (measure_seconds(partial(rolecall.extract, file)) for file in files)
    median = f"{statistics.median(warm_seconds):.2f} s"
    print_row(
        "a further `rolecall.extract` call",
        "≤ 0.5 s",
        median,
        f"the median of {len(warm_seconds)} new articles",
    )


def benchmark_scaling(work_directory):
    peaks = []
    for input_type, count in (("sentences", SENTENCE_COUNT), ("photos", PHOTO_COUNT // 10)):
        small_run, large_run = (
            measure_cold_run(work_directory, input_type, size)[1] for size in (count, 10 * count)
        )
        peaks += [small_run.peak_gb, large_run.peak_gb]
        print_row(
            f"{10 * count:,} {input_type} against {count:,}",
            "≤ 11 × the time, ≤ 1.3 × the memory",
            f"{large_run.seconds / small_run.seconds:.1f} ×, {large_run.peak_gb / small_run.peak_gb:.2f} ×",
            f"{large_run.peak_gb:.2f} GB, {small_run.peak_gb:.2f} GB",
        )
    mixed_directory = write_articles(
        copy_photos(work_directory / "mixed", PHOTO_COUNT // 5), 0, SENTENCE_COUNT // 2
    )
    print_row(
        "peak memory",
        "≤ 3 GB",
        f"{max(measure_extract(mixed_directory).peak_gb, *peaks):.2f} GB",
        "text and photos in one run",
    )


def benchmark_encoder(_):
    import torch

    from rolecall.config.settings import Settings
    from rolecall.core.words import Passage
    from rolecall.models.device import choose_device, has_bfloat16
    from rolecall.models.hub import resolve_model
    from rolecall.models.text_encoder import TextEncoder

    settings = Settings()
    device = choose_device("cpu", "mixed" if has_bfloat16() else "float32")
    model = TextEncoder(resolve_model(settings.text_encoder, "text_encoder"), settings.text_layers, device)
    words = [Passage(sentence).pieces for sentence in load_news_sentences()[: settings.shard_size]]
    token_count = sum(map(len, model.tokenizer(list(map("".join, words)))["input_ids"]))
    config = model.network.config
    weight_count = (
        settings.text_layers * config.hidden_size * (4 * config.hidden_size + 2 * config.intermediate_size)
    )
    achieved_flops = (
        2
        * weight_count
        * token_count
        / measure_seconds(lambda: list(model.encode_sentences(words, device.batch_tokens)))
    )
    matrix = torch.randn(2048, 2048).to(device.dtype)
    peak_flops = 2 * 2048**3 / min(measure_seconds(lambda: matrix @ matrix) for _ in range(20))
    utilization = achieved_flops / peak_flops
    notes.append(
        f"The text encoder reaches {utilization:.0%} of {peak_flops / 1e9:.0f} GFLOPS in {device.dtype}."
    )


BENCHMARKS = {
    "text": benchmark_text,
    "photos": benchmark_photos,
    "accuracy": benchmark_accuracy,
    "reruns": benchmark_reruns,
    "calls": benchmark_calls,
    "growth": benchmark_scaling,
    "encoder": benchmark_encoder,
}

if __name__ == "__main__":
    print_heading("measure", "target", "measured", "from")
    run_benchmarks(BENCHMARKS)
    print("", *notes, sep="\n")
