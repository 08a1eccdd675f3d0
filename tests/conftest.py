"""Tests use real servers, models and browsers, and keep what these write in a temporary directory."""

import atexit
import os
import shutil
import signal
import tempfile
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings
from support.serving import run_program, start_server

from rolecall.utils.environment_defaults import set_environment_defaults

# Prefect and Ultralytics read these on import. Exit handlers run last to first, so servers stop before this.
TEMPORARY_DIRECTORY = Path(tempfile.mkdtemp(prefix="rolecall-tests-"))
atexit.register(shutil.rmtree, TEMPORARY_DIRECTORY, ignore_errors=True)
for name in ("PREFECT_HOME", "ROLECALL_STORE", "YOLO_CONFIG_DIR"):
    (TEMPORARY_DIRECTORY / name.lower()).mkdir()
    os.environ[name] = str(TEMPORARY_DIRECTORY / name.lower())
for name in ("PREFECT_API_URL", "PREFECT_API_AUTH_STRING", "PREFECT_SERVER_API_AUTH_STRING"):
    os.environ.pop(name, None)
# Disable telemetry before any test imports a library.
set_environment_defaults()
# Under `nohup`, subprocesses would inherit an ignored SIGHUP. A handler is not inherited.
if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=2, help="how many runs test_faults.py kills")


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    from support.services import S3

    server = S3(tmp_path_factory.mktemp("s3"))
    try:
        server.start_server()
        yield server
    finally:
        server.stop_server()


@pytest.fixture(scope="session")
def shared_data():
    default_directory = Path(__file__).resolve().parents[2] / "shared" / "data"
    directory = Path(os.environ.get("ROLECALL_DATA") or default_directory).resolve()
    if not directory.is_dir():
        pytest.skip(f"The corpora are not in {directory}. Name their directory in ROLECALL_DATA.")
    return directory


@pytest.fixture(scope="session")
def prefect():
    """A temporary server, so that tests can call flows directly. Yields its API URL."""
    from rolecall.server.session import open_prefect_session

    with open_prefect_session():
        from prefect.settings import get_current_settings

        api = get_current_settings().api
        # For subprocesses that get this server's address, and for `serving.create_client`.
        os.environ["PREFECT_API_AUTH_STRING"] = api.auth_string.get_secret_value()
        yield api.url


@pytest.fixture(scope="session")
def store():
    """The store that all tests share. It is also the default one, through ROLECALL_STORE."""
    return Path(os.environ["ROLECALL_STORE"])


@pytest.fixture(scope="session")
def cli():
    """`cli(*args, cwd=None, env=None)`. With `env={"PREFECT_API_URL": prefect}` it starts no server."""
    return partial(run_program, "rolecall")


@pytest.fixture(scope="session")
def demo(cli, tmp_path_factory):
    """A newcomer's first `rolecall demo`: its `process`, `out` and `store`, and a copy of its `inputs`."""
    from rolecall.cli.demo import copy_demo_inputs

    directory = tmp_path_factory.mktemp("demo")
    process = cli("demo", "--store", "store", cwd=directory, env={"PREFECT_HOME": directory / "prefect-home"})
    assert process.returncode == 0, process.stderr
    return SimpleNamespace(
        process=process,
        out=directory / "rolecall-demo",
        store=directory / "store",
        inputs=shutil.copytree(copy_demo_inputs(), directory / "inputs"),
    )


@pytest.fixture
def warm_store(demo, tmp_path):
    """A private copy of the store that the demo filled."""
    return shutil.copytree(demo.store, tmp_path / "store")


@pytest.fixture
def extract(prefect, warm_store):
    """`rolecall.extract` on `warm_store`."""
    import rolecall

    return partial(rolecall.extract, store=warm_store)


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    with start_server(home=tmp_path_factory.mktemp("served")) as server:
        yield server


@pytest.fixture
def page():
    """Playwright runs an event loop in this thread, which must not outlive the test."""
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    if not (chromium := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 1280, "height": 900})
        browser.close()
