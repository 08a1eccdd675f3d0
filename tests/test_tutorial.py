"""The tutorial and the guide, followed as they are written."""

import json
import os
import re
import subprocess
from pathlib import Path

import pandas
import pytest
from support.browser import get_texts, open_report
from support.serving import BIN, TIMEOUT_SECONDS

DOCS = Path(__file__).resolve().parents[1] / "docs"


@pytest.fixture
def follow_page(prefect, warm_store, tmp_path):
    """Runs a page's commands, and gives all that they print and the answer that the page promises."""

    def run_page(page):
        commands, (answer,) = (
            re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
            for language in ("sh", "text")
        )
        variables = {
            "PATH": f"{BIN}:{os.environ['PATH']}",
            "PREFECT_API_URL": prefect,
            "ROLECALL_STORE": str(warm_store),
        }
        process = subprocess.run(
            ["bash", "-ec", "".join(commands)],
            cwd=tmp_path,
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
        assert process.returncode == 0, process.stderr
        assert answer in process.stdout
        return process.stdout, answer

    return run_page


def test_the_guide_leads_from_a_new_type_to_heads_that_find_whole_phrases(follow_page, tmp_path):
    printed, _ = follow_page("new-event-type.md")
    assert "2 held-out documents, before and after" in printed
    scores = json.loads((tmp_path / "heads" / "run.json").read_text())["held_out"]
    assert sum(score["after"] for score in scores) > sum(score["before"] for score in scores)


def test_the_report_sql_and_the_spreadsheet_give_the_answer(follow_page, page, tmp_path):
    _, answer = follow_page("tutorial.md")
    attacks = pandas.read_excel(tmp_path / "incidents.xlsx").query("event_type == 'Conflict:Attack'")
    assert attacks.status.tolist() == ["happened", "happened", "negated"]
    columns, _, *expected_rows, _ = (re.split(r" {2,}", line) for line in answer.splitlines())
    happened_attacks = attacks[:2].astype({"death_count": int})
    assert happened_attacks[columns].astype(str).to_numpy().tolist() == expected_rows
    assert (attacks.Attacker.iloc[0], attacks.Target.iloc[0]) == ("Rebels", "a convoy")
    features = json.loads((tmp_path / "incidents.geojson").read_bytes())["features"]
    assert {feature["id"] for feature in features} >= set(attacks.incident_id)

    open_report(page, tmp_path / "results")
    page.get_by_label("Type").select_option("Conflict:Attack")
    assert get_texts(page, "#uncounted button") == ["1 negated"]
    page.locator(".marker[aria-label^=Goma]").click()
    assert get_texts(page, "[data-label=Deaths], [data-label=Sources]") == ["12 (9–12)", "2"]
    page.locator(".incident .open").click()
    page.get_by_role("link", name="wire").click()
    assert get_texts(page, ".trigger.current") == ["attacked"]
