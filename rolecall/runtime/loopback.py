"""Bypasses proxies for requests to a loopback Prefect server, so that they never receive its credential."""

import os
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from rolecall.utils.environment_defaults import ENVIRONMENT_DEFAULTS

LOOPBACK_HOSTS = ("127.0.0.1", "localhost")


def build_no_proxy() -> str:
    exempt_hosts = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    return exempt_hosts if exempt_hosts == "*" else ",".join(filter(None, [exempt_hosts, *LOOPBACK_HOSTS]))


def build_subprocess_environment() -> dict[str, str]:
    return {**ENVIRONMENT_DEFAULTS, **os.environ, "no_proxy": build_no_proxy()}


@cache
def exempt_from_proxy(api_url: str) -> None:
    """Exempts the host and port of a loopback `api_url` in this process, without changing `os.environ`.

    Prefect creates HTTP and WebSocket clients in its own threads and passes them no proxy option, so this
    wraps the proxy lookup of both libraries. The result for any other address is unchanged.
    """
    address = urlsplit(api_url)
    if address.hostname not in (*LOOPBACK_HOSTS, "::1"):
        return
    import httpx._client
    import websockets.asyncio.client

    http_module: Any = httpx._client
    websocket_module: Any = websockets.asyncio.client
    get_http_proxies, get_websocket_proxy = http_module.get_environment_proxies, websocket_module.get_proxy
    pattern = f"all://{address.netloc.rpartition('@')[2]}"
    port = address.port or (443 if address.scheme == "https" else 80)
    http_module.get_environment_proxies = lambda: {**get_http_proxies(), pattern: None}
    websocket_module.get_proxy = lambda uri: (
        None if (uri.host, uri.port) == (address.hostname, port) else get_websocket_proxy(uri)
    )
