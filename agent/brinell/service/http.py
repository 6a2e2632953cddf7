"""Metrics, health checks and the status page. Nothing here changes the agent."""

import socket
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import TCPServer, ThreadingMixIn
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import SplitResult, urlsplit

from prometheus_client import generate_latest

from brinell.errors import BrinellError
from brinell.service.metrics import make_registry
from brinell.service.settings import HttpSettings

if TYPE_CHECKING:
    from brinell.service.agent import Agent

MAX_CONNECTIONS = 32
IDLE_SECONDS = 10
METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class Response(NamedTuple):
    body: bytes
    status: HTTPStatus = HTTPStatus.OK
    content_type: str = "text/plain; charset=utf-8"


class WebServer(ThreadingMixIn, HTTPServer):
    daemon_threads = True

    def __init__(self, settings: HttpSettings, agent: "Agent") -> None:
        self._agent = agent
        self._registry = make_registry(agent)
        self._places = threading.BoundedSemaphore(MAX_CONNECTIONS)
        self.address_family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        try:
            super().__init__((settings.host, settings.port), _Handler)
        except OSError as error:
            raise BrinellError(
                f"http.host, http.port: cannot listen on {settings.host}:{settings.port}: {error}"
            ) from error

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, name="http", daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()

    def respond(self, url: SplitResult) -> Response:
        match url.path:
            case "/metrics":
                return Response(generate_latest(self._registry), content_type=METRICS_TYPE)
            case "/healthz":
                return _check(None if self._agent.alive else "the agent has stalled")
            case "/readyz":
                return _check(self._agent.link.problem)
        return Response(b"not found\n", HTTPStatus.NOT_FOUND)

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own also asks DNS for this host's name

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return self._places.acquire(blocking=False)

    def process_request_thread(self, request: Any, client_address: Any) -> None:
        try:
            super().process_request_thread(request, client_address)
        finally:
            self._places.release()


class _Handler(BaseHTTPRequestHandler):
    server: WebServer
    timeout = IDLE_SECONDS

    def handle(self) -> None:
        with suppress(ConnectionError):  # a client that hangs up is no fault of ours
            super().handle()

    def do_HEAD(self) -> None:
        self._send_head()

    def do_GET(self) -> None:
        self.wfile.write(self._send_head())

    def log_message(self, format: str, *args: Any) -> None:
        """Scrapes would flood the log."""

    def _send_head(self) -> bytes:
        response = self.server.respond(urlsplit(self.path))
        self.send_response(response.status)
        self.send_header("Content-Type", response.content_type)
        self.send_header("Content-Length", str(len(response.body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        return response.body


def _check(problem: str | None) -> Response:
    if problem:
        return Response(f"{problem}\n".encode(), HTTPStatus.SERVICE_UNAVAILABLE)
    return Response(b"ok\n")
