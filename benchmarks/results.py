"""Writes docs/PAGE.md from the benchmarks and grids that `make` has written to DIRECTORY.

Usage: python benchmarks/results.py results|mmutf-results DIRECTORY
"""

import base64
import re
import sys
from pathlib import Path
from statistics import fmean

from jinja2 import Template

from rolecall.evaluation.reliability import compute_calibration_error
from rolecall.outputs.reader import OutputReader
from rolecall.reports.ablation import AblationSummary
from rolecall.reports.benchmark import build_overview_rows, get_columns, render_reliability_plot

BENCHMARKS_DIRECTORY = Path(__file__).parent


def format_table(headings, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))


def format_f1(cell):
    if cell is None:
        return ""
    return f"{cell['f1']:.1f}" + (f" ({cell['f1_low']:.0f}–{cell['f1_high']:.0f})" if "gold" in cell else "")


def main(page, results_directory):
    def read_rows(name, file):
        return OutputReader(results_directory / name).read(file).to_pylist()

    def format_benchmark(name, *modalities):
        # Skip scores with few gold labels: too few of M2E2's photos are available to measure.
        scores = [
            row for row in read_rows(name, "scores") if row["modality"] in modalities and row["gold"] > 50
        ]
        rows = [
            row
            for row in build_overview_rows(scores, name == "m2e2")
            if any(column[0] in modalities for column in row["cells"])
        ]
        # The protocols differ only in text and multimedia.
        rows = [row for row in rows if row["protocol"] == "paper" or modalities != ("image",)]
        columns = [column for column in get_columns(rows) if column[0] in modalities]
        return format_table(
            ["setting", "protocol", "system", *(f"{modality} {task}s" for modality, task in columns)],
            [
                [
                    row["setting"],
                    row["protocol"] if modalities != ("image",) else "both",
                    f"*{row['system']}, quoted*" if row["source"] else row["system"],
                    *(format_f1(row["cells"].get(column)) for column in columns),
                ]
                for row in rows
            ],
        )

    def read_accuracies(name):
        return {row["measure"]: row for row in read_rows(name, "accuracy")}

    def compute_role_f1(name):
        """Return micro F1, and macro F1 over roles with four or more boxes, with gold events and boxes."""
        filters = {"setting": "gold events, gold boxes", "protocol": "strict", "task": "argument"}
        (total,), breakdown_rows = (
            [row for row in read_rows(name, file) if filters.items() <= row.items()]
            for file in ("scores", "breakdown")
        )
        return total["f1"], fmean(
            row["f1"] for row in breakdown_rows if not row["event_type"] and row["gold"] >= 4
        )

    def format_precision_and_recall(name):
        rows = [row for row in read_rows(name, "ablation") if row["protocol"] == "strict"]
        return format_table(
            ["variant", "precision", "recall", "F1"],
            [
                [row["variant"], *(f"{row[metric]:.1f}" for metric in ("precision", "recall", "f1"))]
                for row in rows
            ],
        )

    def write_reliability_plot():
        plotted_settings = (("raw input", "event"), ("gold mentions, gold triggers", "argument"))
        rows = read_rows("m2e2", "reliability")
        bins_by_setting = [
            [row for row in rows if (row["setting"], row["task"]) == setting] for setting in plotted_settings
        ]
        plot = render_reliability_plot([row for bins in bins_by_setting for row in bins])
        (BENCHMARKS_DIRECTORY.parent / "docs" / "reliability.svg").write_bytes(
            base64.b64decode(plot.partition(",")[2])
        )
        return list(map(compute_calibration_error, bins_by_setting))

    def format_grid(name, protocol="paper", measure_pattern=""):
        summary = AblationSummary(
            [
                row | {"protocol": row["protocol"] and "paper"}
                for row in read_rows(name, "ablation")
                if (row["data"] != "m2e2" or row["modality"] == "text")
                and row["protocol"] in (protocol if row["setting"] == "raw input" else "paper", None)
            ]
        )
        summary.measures = [measure for measure in summary.measures if re.search(measure_pattern, measure)]
        scored_variants = [
            variant
            for variant in summary.variants
            if any(summary.get_f1(measure, variant) for measure in summary.measures)
        ]
        headings = ["variant", *(measure.partition(": ")[2] for measure in summary.measures)]
        markdown_table = format_table(
            headings,
            [
                [variant, *(summary.format_cell(measure, variant) for measure in summary.measures)]
                for variant in scored_variants
            ],
        )
        failed_variants = [variant for variant in summary.variants if variant not in scored_variants]
        note = (
            f"\n\nNot measured, as their cells failed: {'; '.join(failed_variants)}."
            if failed_variants
            else ""
        )
        note += "".join(
            f"\n\n“{variant}” left {count} objects unanswered." for variant, count in summary.problems.items()
        )
        return (
            f"### {OutputReader(results_directory / name).record['grid']['title']}\n\n{markdown_table}{note}"
        )

    template_functions = (
        format_benchmark,
        read_accuracies,
        compute_role_f1,
        format_precision_and_recall,
        write_reliability_plot,
        format_grid,
    )
    template = Template((BENCHMARKS_DIRECTORY / f"{page}.md.jinja").read_text(), keep_trailing_newline=True)
    (BENCHMARKS_DIRECTORY.parent / "docs" / f"{page}.md").write_text(
        template.render({function.__name__: function for function in template_functions})
    )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
