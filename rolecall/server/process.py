"""A Prefect server on loopback that prints its port and data directory once it is ready.

It exits when its standard input closes, and therefore also when its parent process is killed.
"""

import json
import os
import signal
import socket
import sqlite3
import sys
import threading
import time
from contextlib import suppress
from http import HTTPStatus

from filelock import FileLock
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from rolecall.server.session import get_prefect_home
from rolecall.server.temporary_database import TemporaryDatabase
from rolecall.utils.garbage_collection import raise_gc_threshold

RETRY_DELAYS_SECONDS = (0.05, 0.15, 0.5)
RETRY_WINDOW_SECONDS = 5
RETENTION_INTERVAL_SECONDS = 60


def reject_foreign_origins(app: ASGIApp) -> ASGIApp:
    """Reject cross-origin requests to `app`. CORS blocks neither simple requests nor WebSockets."""

    async def check_origin(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=list(scope.get("headers", [])))
        if all(origin == f"http://{headers.get('host')}" for origin in headers.getlist("origin")):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            response = PlainTextResponse("Cross-origin requests are rejected.", HTTPStatus.FORBIDDEN)
            await response(scope, receive, send)

    return check_origin


def enforce_retention(database: TemporaryDatabase) -> None:
    while True:
        time.sleep(RETENTION_INTERVAL_SECONDS)
        # SQLite may be locked by a request. The next iteration deletes the same rows.
        with suppress(sqlite3.OperationalError):
            database.delete_old_runs()


def add_retry_middleware(app: ASGIApp) -> ASGIApp:
    """Add a short `Retry-After` to status 503, which a locked SQLite database causes.

    Prefect's client would otherwise wait 2 seconds. It has few retries, so after `RETRY_DELAYS_SECONDS` are
    used within `RETRY_WINDOW_SECONDS`, its own longer backoff applies.
    """
    rejection_times: list[float] = []

    async def handle_request(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_retry_header(message: Message) -> None:
            if message.get("status") == HTTPStatus.SERVICE_UNAVAILABLE:
                rejection_times[:] = [
                    rejection_time
                    for rejection_time in rejection_times
                    if rejection_time > time.monotonic() - RETRY_WINDOW_SECONDS
                ]
                if len(rejection_times) < len(RETRY_DELAYS_SECONDS):
                    delay = str(RETRY_DELAYS_SECONDS[len(rejection_times)]).encode()
                    message["headers"] = [*message["headers"], (b"retry-after", delay)]
                rejection_times.append(time.monotonic())
            await send(message)

        await app(scope, receive, send_with_retry_header)

    return handle_request


@raise_gc_threshold()
def main(port: int, is_temporary: bool) -> None:
    listener = socket.create_server(("127.0.0.1", port))
    # Nagle's algorithm would delay each small response on a keep-alive connection by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port = listener.getsockname()[1]
    os.environ.update(
        PREFECT_API_URL=f"http://127.0.0.1:{port}/api",
        # By default any web page may call the API, and so make a worker run commands.
        PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS=f"http://127.0.0.1:{port},http://localhost:{port}",
        PREFECT_SERVER_UI_API_URL="/api",
        PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT="false",
    )
    prefect_home = get_prefect_home()
    database = TemporaryDatabase(prefect_home) if is_temporary else None
    if database:
        # This alias would take precedence over the URL below.
        os.environ.pop("PREFECT_API_DATABASE_CONNECTION_URL", None)
        os.environ.update(database.build_environment())
    import uvicorn
    from prefect.server.api.server import create_app
    from starlette.middleware.trustedhost import TrustedHostMiddleware

    api = add_retry_middleware(create_app(ephemeral=is_temporary, final=True))
    app = TrustedHostMiddleware(reject_foreign_origins(api), ["127.0.0.1", "localhost"])
    server = uvicorn.Server(
        uvicorn.Config(app, log_level="error", lifespan="on", timeout_graceful_shutdown=1)
    )
    # Two concurrent first starts with one PREFECT_HOME would both migrate its database.
    directory = database.directory if database else prefect_home
    migration_lock = FileLock(directory / "rolecall-start.lock", thread_local=False)
    migration_lock.acquire()

    def watch_parent_process() -> None:
        while not server.started:
            time.sleep(0.02)
        migration_lock.release()
        try:
            if database:
                database.save_template()
                threading.Thread(target=enforce_retention, args=[database], daemon=True).start()
            print(json.dumps({"port": port, "directory": str(directory)}), flush=True)
            sys.stdin.read()
        finally:
            server.should_exit = True

    threading.Thread(target=watch_parent_process, daemon=True).start()
    # uvicorn raises a handled signal again after its shutdown, which would skip the cleanup below.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    try:
        server.run([listener])
    finally:
        if database:
            database.delete_directory()
    # The database is closed by now, and tearing down the interpreter takes a second.
    os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]), is_temporary=sys.argv[2] == "temporary")
