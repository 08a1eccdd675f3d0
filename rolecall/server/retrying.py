"""An HTTP transport for a Prefect server on SQLite, which returns 503 while its database is locked."""

import time

import httpx

RETRY_DELAYS_SECONDS = (0.1, 0.5, 1, 2, 4, 8)


class RetryingTransport(httpx.HTTPTransport):
    def handle_request(self, request: httpx.Request) -> httpx.Response:
        for delay in RETRY_DELAYS_SECONDS:
            response = super().handle_request(request)
            if response.status_code != httpx.codes.SERVICE_UNAVAILABLE:
                return response
            response.close()
            time.sleep(delay)
        return super().handle_request(request)
