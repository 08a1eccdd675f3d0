"""OpenAI-compatible servers on loopback: a real one, and a mock that fails on request."""

import json
import os
import signal
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx

from support.serving import BIN, TIMEOUT_SECONDS


def build_completion(text, finish_reason="stop", **choice_fields):
    message = {"role": "assistant", "content": text, **choice_fields.pop("message", {})}
    return {
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason, **choice_fields}],
        "usage": {"prompt_tokens": 7, "completion_tokens": 3},
    }


@contextmanager
def serve_mock_endpoint(respond):
    """Serve `respond(request)`: a completion or (status, body, headers). `requests` records all calls."""
    requests, lock = [], threading.Lock()
    state = SimpleNamespace(requests=requests, respond=respond, active_count=0, max_active_count=0)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            content = body["messages"][0]["content"]
            with lock:
                request = SimpleNamespace(
                    index=len(requests),
                    time=time.monotonic(),
                    body=body,
                    headers=self.headers,
                    text=content if isinstance(content, str) else content[-1]["text"],
                    images=[] if isinstance(content, str) else content[:-1],
                )
                requests.append(request)
                state.active_count += 1
                state.max_active_count = max(state.max_active_count, state.active_count)
            response = state.respond(request)
            with lock:
                state.active_count -= 1
            status, reply, headers = response if isinstance(response, tuple) else (200, response, {})
            payload = json.dumps(reply).encode()
            with suppress(OSError):
                self.send_response(status)
                for name, value in {"Content-Type": "application/json", **headers}.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(payload)))
                self.end_headers()
                self.wfile.write(payload)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}/v1"
        try:
            yield state
        finally:
            server.shutdown()


@contextmanager
def serve_transformers(log_file):
    with socket.create_server(("127.0.0.1", 0)) as free_socket:
        port = free_socket.getsockname()[1]
    command = [
        BIN / "transformers",
        "serve",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--dtype",
        "float32",
    ]
    with (
        log_file.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True) as process,
    ):
        try:
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while True:
                with suppress(httpx.TransportError):
                    httpx.get(f"http://127.0.0.1:{port}/health")
                    break
                assert process.poll() is None and time.monotonic() < deadline, log_file.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            # Kill the process group, because the server starts a subprocess per model.
            os.killpg(process.pid, signal.SIGKILL)
