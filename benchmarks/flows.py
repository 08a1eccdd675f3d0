"""Times the other flows and a deployment, on small and large inputs, from an empty store. Prints Markdown.

Usage: python benchmarks/flows.py [NAME...]    NAME is a key of BENCHMARKS. By default, all run.
"""

import json
import os
import subprocess
import sys
import tempfile

from harness import (
    DATA,
    ROLECALL,
    measure_command,
    measure_empty_flow,
    print_heading,
    print_row,
    run_benchmarks,
    write_articles,
)

from rolecall.config.ontology import load_ontology
from rolecall.corpora.datasets import read_corpus
from rolecall.server.session import get_prefect_home


def measure_cold_and_cached(name, *command):
    cold_run, cached_run = (measure_command(*command) for _ in range(2))
    ratio = f"{cached_run.seconds / measure_empty_flow():.1f} ×"
    print_row(name, f"{cold_run.seconds:.0f}", f"{cached_run.seconds:.0f}", ratio)


def build_command_with_new_store(work_directory, *command):
    store = tempfile.mkdtemp(dir=work_directory)
    return [*ROLECALL, *command, "--out", f"{store}-out", "--store", store]


def write_phee_documents(work_directory, count):
    documents = read_corpus(DATA / "phee" / "train.json", load_ontology()).documents[:count]
    (file := work_directory / f"phee-{count}.jsonl").write_text(
        "\n".join(document.model_dump_json() for document in documents)
    )
    return file


def benchmark_train(work_directory):
    for count in (10, 200):
        command = build_command_with_new_store(
            work_directory, "train", write_phee_documents(work_directory, count), "--ontology", "phee"
        )
        measure_cold_and_cached(f"`train`, {count} PHEE documents", *command)


def benchmark_score(work_directory):
    for count in (10, 2800):
        gold = write_phee_documents(work_directory, count)
        command = build_command_with_new_store(work_directory, "score", gold, gold, "--ontology", "phee")
        measure_cold_and_cached(f"`score`, {count:,} PHEE documents", *command)


def benchmark_ablate(work_directory):
    for count in (2, 40):
        grid = {"train": False, "test": str(DATA / "m2e2"), "trials": ["gold mentions, gold triggers"]}
        grid["vary"] = {"role_threshold": [(20 + index) / 100 for index in range(count)]}
        (file := work_directory / "grid.yaml").write_text(json.dumps(grid))
        measure_cold_and_cached(
            f"`ablate`, {count} thresholds on M2E2",
            *build_command_with_new_store(work_directory, "ablate", file),
        )


def benchmark_deployment(work_directory):
    with subprocess.Popen(
        [*ROLECALL, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server_process:
        try:
            words = (word for line in server_process.stdout for word in line.split())
            api_url_assignment = next(word for word in words if word.startswith("PREFECT_API_URL="))
            os.environ["PREFECT_API_AUTH_STRING"] = (get_prefect_home() / "rolecall/credential").read_text()
            for start, count in ((0, 25), (25, 3000)):
                inputs = [str(write_articles(work_directory / str(count), start, start + count))]
                parameters = json.dumps({"inputs": inputs, "out": str(work_directory / "deployed")})
                command = [
                    "env",
                    api_url_assignment,
                    sys.executable,
                    "-m",
                    "prefect",
                    "deployment",
                    "run",
                    "extract/rolecall",
                ]
                command += ["--params", parameters, "--watch", "--watch-interval", 1]
                measure_cold_and_cached(f"a deployment of `extract`, {count:,} sentences", *command)
        finally:
            server_process.terminate()


BENCHMARKS = {
    "train": benchmark_train,
    "score": benchmark_score,
    "ablate": benchmark_ablate,
    "deployment": benchmark_deployment,
}

if __name__ == "__main__":
    print_heading("command", "seconds", "again", "again, against an empty flow")
    run_benchmarks(BENCHMARKS)
