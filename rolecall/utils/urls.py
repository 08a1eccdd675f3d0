"""Classifies URLs, and removes or rejects the credentials in them."""

import re
import socket
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

from rolecall.errors import RolecallError

_URL = re.compile(r"[a-zA-Z][\w+.-]+(?:::[\w+.-]+)*://")
# A password may contain a slash. Digits after the colon are a port, not a password.
_WEB_LOGIN = re.compile(r"(?<=://)(?:[^/?#]*|[^/:?#[]*:(?!\d+[/?#]).*)@")
_STORAGE_LOGIN = re.compile(r"(?<=://)[^/:]*:(?!:).*@")
_STORAGE_QUERY = re.compile(r"(?<![^/])([^/?]*+)\?[^/]*=.*", re.DOTALL)


def is_url(name: str) -> bool:
    return bool(_URL.match(name))


def strip_file_scheme(name: str) -> str:
    return unquote(name.removeprefix("file://")) if name.startswith("file://") else name


def is_http_url(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def redact_url(name: str) -> str:
    """Return `name` without its login and query. A `?` that may be a wildcard is kept."""
    return _remove_secrets(name, allow_wildcards=True) if is_url(name) else name


def _remove_secrets(url: str, *, allow_wildcards: bool) -> str:
    if is_http_url(url):
        return re.sub(r"(?s)[?#;].*", "", _remove_login(_WEB_LOGIN, url))
    # In a storage URL, `container@account` contains no secret.
    url = _remove_login(_STORAGE_LOGIN, url)
    return _STORAGE_QUERY.sub(r"\1", url) if allow_wildcards else url.partition("?")[0]


def _remove_login(pattern: re.Pattern[str], url: str) -> str:
    """Remove `pattern` from `url`. The text after the last `@` is skipped, to avoid quadratic time."""
    end = url.rfind("@") + 1
    return pattern.sub("", url[:end]) + url[end:]


def build_loopback_mounts(url: str) -> dict[str, None]:
    """Return httpx `mounts` that bypass the environment's proxies for loopback hosts."""
    hosts = filter(_is_loopback_host, ("localhost", "127.0.0.1", "::1", urlsplit(url).hostname or ""))
    return dict.fromkeys(f"all://[{host}]" if ":" in host else f"all://{host}" for host in hosts)


def _is_loopback_host(host: str) -> bool:
    with suppress(OSError, ValueError):
        # `inet_aton` also parses short forms such as 127.1. A connection to 0.0.0.0 is local too.
        address = ip_address(host if ":" in host else socket.inet_aton(host))
        return address.is_loopback or address.is_unspecified
    return f".{host}".removesuffix(".").endswith(".localhost")


def reject_url_secrets(name: str, *, allow_wildcards: bool = False) -> str:
    """Return `name`, which will be recorded verbatim, or raise if it is a URL with a login or a query.

    With `allow_wildcards`, `name` may be a glob, so in a storage URL only `?key=value` counts as a query.
    """
    if "://" in name and (redacted_url := _remove_secrets(name, allow_wildcards=allow_wildcards)) != name:
        raise RolecallError(
            f"The URL {redacted_url} contains a password or token, which would be recorded with the run. "
            "Remove it, and set it in the environment or in fsspec's configuration."
        )
    return name
