"""Tests of endpoint requests and reply storage that need no Prefect server."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.commands import run_command
from support.endpoints import build_completion, serve_mock_endpoint

from rolecall.cache.store import Store
from rolecall.config.settings import Settings
from rolecall.errors import RolecallError
from rolecall.flows.pipelines.genearl.queries import query_model
from rolecall.ingestion.remote import download_file
from rolecall.models.genearl.questions import Question
from rolecall.runtime.context import RunContext

QUESTION = Question("Who is it?")
REPLY_TEXT = "An officer."


@pytest.fixture
def endpoint():
    with serve_mock_endpoint(lambda _: build_completion(REPLY_TEXT)) as server:
        yield server


@pytest.fixture
def get_reply(endpoint, tmp_path):
    def get_reply(question=QUESTION, url=endpoint.url):
        settings = Settings(labeller_url=url, labeller_model="m", endpoint_retries=0)
        return query_model(RunContext(settings, Store(str(tmp_path))), "label_roles", "labeller", [question])[
            question
        ]

    return get_reply


@pytest.fixture
def proxy(monkeypatch):
    with serve_mock_endpoint(lambda _: build_completion("From the proxy.")) as server:
        for name in ("http_proxy", "all_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, server.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        yield server


def build_error(message, status=400):
    return status, {"error": {"message": message}}, {}


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "LOCALHOST", "127.1"])
def test_a_loopback_endpoint_bypasses_the_proxy(get_reply, endpoint, proxy, host):
    assert get_reply(url=endpoint.url.replace("127.0.0.1", host)).text == REPLY_TEXT
    assert not proxy.requests


def test_only_loopback_hosts_bypass_the_proxy():
    from rolecall.utils.urls import build_loopback_mounts

    for host in ("127.8.0.3", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0", "model.localhost", "localhost."):
        assert f"all://{host}" in build_loopback_mounts(f"http://{host}:1/v1")
    for host in ("example.org", "notlocalhost", "127.0.0.1.example.org", "192.0.2.1"):
        assert f"all://{host}" not in build_loopback_mounts(f"http://{host}/v1")


def test_a_loopback_input_bypasses_the_proxy(proxy, tmp_path):
    (tmp_path / "article.txt").write_text(REPLY_TEXT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        download_file(f"http://127.0.0.1:{server.server_port}/article.txt", tmp_path / "copy.txt", 100)
    assert (tmp_path / "copy.txt").read_text() == REPLY_TEXT


def test_openai_variables_are_not_sent_to_other_hosts(get_reply, endpoint, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", "secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: secret\nauthorization: Bearer secret")
    get_reply()
    assert "secret" not in str(endpoint.requests[0].headers)
    assert endpoint.requests[0].headers["Authorization"] == "Bearer none"


@pytest.mark.parametrize(
    ("response", "expected_failure"),
    [
        (build_completion("An off", "error"), "finish_reason"),
        (build_completion("An off", error={"message": "overloaded"}), "overloaded"),
        (build_completion("An off") | {"error": {"message": "overloaded"}}, "overloaded"),
        ({"error": {"message": "overloaded"}}, "overloaded"),
        (build_completion("<think>Perhaps a soldier"), "<think>"),
        (build_completion("<think>Perhaps a soldier</think>"), "empty"),
        (build_error("flagged by moderation", 403), "flagged by moderation"),
    ],
)
def test_a_failed_response_is_not_stored(get_reply, endpoint, response, expected_failure):
    endpoint.respond = lambda _: response
    assert expected_failure in get_reply().failure
    endpoint.respond = lambda _: build_completion(REPLY_TEXT)
    assert get_reply().text == REPLY_TEXT


@pytest.mark.parametrize("reasoning", ["<think>A soldier?</think>\n", "A soldier?\n</think>\n\n"])
def test_reasoning_is_removed_before_storing(get_reply, endpoint, tmp_path, reasoning):
    endpoint.respond = lambda _: build_completion(reasoning + REPLY_TEXT)
    assert get_reply().text == REPLY_TEXT
    assert not any(b"soldier" in file.read_bytes() for file in tmp_path.rglob("*.parquet"))


@pytest.mark.parametrize(
    ("stored_text", "expected_request_count"),
    [
        (REPLY_TEXT, 0),
        (f"<think>A soldier?</think>{REPLY_TEXT}", 0),
        ("<think>A soldier?", 1),
        ("Hm</think>", 1),
    ],
)
def test_stored_replies_are_reused_without_reasoning(
    get_reply, endpoint, tmp_path, stored_text, expected_request_count
):
    table = Store(str(tmp_path)).get_table("label_roles", {"code": "1", "url": endpoint.url, "model": "m"})
    table.write({QUESTION.key: {"text": stored_text, "likelihoods": []}})
    assert [get_reply().text, get_reply().text] == [REPLY_TEXT, REPLY_TEXT]
    assert len(endpoint.requests) == expected_request_count


def test_request_parameters_adapt_to_a_model_with_hidden_reasoning(get_reply, endpoint):
    def build_response(request):
        if "max_tokens" in request.body:
            return build_error("'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        if "temperature" in request.body:
            return build_error("Unsupported value: 'temperature'.")
        return (
            build_completion(REPLY_TEXT)
            if request.body["max_completion_tokens"] > 3000
            else build_completion("", "length")
        )

    endpoint.respond = build_response
    assert get_reply().text == REPLY_TEXT


@pytest.mark.parametrize("opening_tag", ["<think>", ""])
def test_reasoning_budget_is_reduced_to_fit_the_context_length(get_reply, endpoint, opening_tag):
    def build_response(request):
        if request.body["max_tokens"] > 2000:
            return build_error("This model's maximum context length is 2048 tokens.")
        if request.body["max_tokens"] < 800:
            return build_completion(f"{opening_tag}Perhaps", "length")
        return build_completion(f"{opening_tag}Perhaps a soldier.</think>{REPLY_TEXT}")

    endpoint.respond = build_response
    assert get_reply().text == REPLY_TEXT


def test_likelihoods_are_not_read_from_a_reasoning_token(get_reply, endpoint):
    top_logprobs = [{"token": "<think>", "logprob": 0.0}, {"token": "A", "logprob": -20.0}]
    endpoint.respond = lambda _: build_completion(
        "<think>", "length", logprobs={"content": [{"top_logprobs": top_logprobs}]}
    )
    with pytest.raises(RolecallError, match="reasoning model"):
        get_reply(Question("Who?", choices=("Agent", "Other")))


def test_prune_keeps_endpoint_replies_by_default(get_reply, endpoint, tmp_path):
    get_reply()
    Store(str(tmp_path)).get_table("label_roles", {"code": "local"}).write({"key": {"text": REPLY_TEXT}})
    output = run_command("prune", "--store", tmp_path, "--max-size", "0")
    assert "--delete-replies" in output and "in 1 file, leaving" in output
    get_reply()
    assert len(endpoint.requests) == 1
    run_command("prune", "--store", tmp_path, "--max-size", "0", "--delete-replies")
    get_reply()
    assert len(endpoint.requests) == 2
