"""Metrics, health checks and the status page. Nothing here changes the agent."""

import gzip
import socket
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import TCPServer, ThreadingMixIn
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import parse_qsl

from prometheus_client import generate_latest

from brinell.errors import BrinellError
from brinell.pages.budget import Budget
from brinell.pages.rendering import live_policy
from brinell.pages.status import overview_page, sensor_page, unknown_sensor_page
from brinell.service.metrics import make_registry
from brinell.service.settings import HttpSettings

if TYPE_CHECKING:
    from brinell.service.agent import Agent

MAX_CONNECTIONS = 32
IDLE_SECONDS = 10
METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"
PAGE_TYPE = "text/html; charset=utf-8"


class Response(NamedTuple):
    body: bytes
    status: HTTPStatus = HTTPStatus.OK
    content_type: str = "text/plain; charset=utf-8"


class WebServer(ThreadingMixIn, HTTPServer):
    daemon_threads = True

    def __init__(self, settings: HttpSettings, agent: "Agent") -> None:
        self._agent = agent
        self._registry = make_registry(agent)
        self._page_budget = Budget()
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

    def respond(self, target: str) -> Response:
        path, _, query = target.partition("?")
        match path:
            case "/":
                page = self._page_budget.spend(lambda: self._page(dict(parse_qsl(query))))
                return page or _check("too many people are looking; try again")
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

    def _page(self, query: dict[str, str]) -> Response:
        agent = self._agent
        if "sensor" not in query:
            return Response(overview_page(agent, query), content_type=PAGE_TYPE)
        if sensor := agent.fleet.sensors.get(query["sensor"]):
            return Response(sensor_page(agent, sensor, query), content_type=PAGE_TYPE)
        page = unknown_sensor_page(agent, query["sensor"])
        return Response(page, HTTPStatus.NOT_FOUND, PAGE_TYPE)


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
        body, status, content_type = self.server.respond(self.path)
        self.send_response(status)
        if content_type == PAGE_TYPE:
            self.send_header("Content-Security-Policy", live_policy())
            if "gzip" in self.headers.get("Accept-Encoding", ""):
                body = gzip.compress(body, compresslevel=1)
                self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        return body


def _check(problem: str | None) -> Response:
    if problem:
        return Response(f"{problem}\n".encode(), HTTPStatus.SERVICE_UNAVAILABLE)
    return Response(b"ok\n")
