"""URLs that are recorded with a run must not contain credentials."""

import pytest
from support.commands import run_command

from rolecall.errors import RolecallError
from rolecall.outputs.writer import parse_output_directory
from rolecall.utils.urls import reject_url_secrets


def test_output_url_with_a_bare_token_is_rejected_without_echoing_it():
    url = "memory://news/out?hunter2"
    for use_url in (parse_output_directory, lambda url: run_command("score", "a", "b", "--out", url)):
        with pytest.raises(RolecallError, match="password or token") as error_info:
            use_url(url)
        assert "hunter2" not in str(error_info.value)


def test_input_glob_may_contain_a_wildcard_but_no_query():
    assert reject_url_secrets("memory://news/a?.txt", allow_wildcards=True) == "memory://news/a?.txt"
    with pytest.raises(RolecallError, match="password or token"):
        reject_url_secrets("memory://news/a?token=hunter2", allow_wildcards=True)
