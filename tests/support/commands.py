"""Running a command that needs no Prefect server, in this process."""

import json

from typer.testing import CliRunner

from rolecall.cli.main import app


def run_command(*arguments):
    """Run a command and return its standard output. A `RolecallError` propagates."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def query_rows(*arguments):
    return [json.loads(line) for line in run_command("inspect", *arguments, "--json").splitlines()]
