"""Reading what a run wrote."""

import codecs
import csv
import json

import openpyxl
import pandas
from openpyxl.utils.escape import unescape

PREDICTION_TABLES = ("events", "arguments", "links")


def read_tables(output_directory):
    return {file.stem: pandas.read_parquet(file) for file in output_directory.glob("*.parquet")}


def read_run(output_directory):
    return json.loads((output_directory / "run.json").read_text())


def get_computed_counts(record):
    """The stages that had something to compute, with their counts."""
    return {name: stage["computed"] for name, stage in record["stages"].items() if stage["computed"]}


def assert_same_predictions(actual, expected, tolerance=0):
    for name in PREDICTION_TABLES:
        assert len(expected[name]), f"no {name} to compare"
        pandas.testing.assert_frame_equal(actual[name], expected[name], atol=tolerance, rtol=0, obj=name)


def get_roles(tables, trigger):
    """The (role, text) pairs of the one event with this trigger."""
    events, arguments = tables["events"], tables["arguments"]
    event_arguments = arguments[arguments.event_id == events[events.text == trigger].event_id.item()]
    return set(zip(event_arguments.role, event_arguments.text, strict=True))


def read_sheet(file):
    """Return each row as a dict of its non-empty cells, asserting that none is a formula or an error."""
    if file.suffix == ".csv":
        assert file.read_bytes().startswith(codecs.BOM_UTF8)
        with file.open(encoding="utf-8-sig", newline="") as stream:
            header, *body = csv.reader(stream, quoting=csv.QUOTE_NONNUMERIC)
    else:
        cells = list(openpyxl.load_workbook(file).active.rows)
        assert {cell.data_type for row in cells for cell in row} <= {"s", "n"}
        header, *body = (
            [unescape(cell.value) if cell.data_type == "s" else cell.value for cell in row] for row in cells
        )
    assert len({name.casefold() for name in header}) == len(header)
    return [
        {name: cell for name, cell in zip(header, row, strict=True) if cell not in ("", None)} for row in body
    ]
