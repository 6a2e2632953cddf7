"""`brinell fetch-cwru`, against a server on loopback."""

import csv
import io
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import scipy.io
from typer.testing import CliRunner

from brinell.cli import app
from brinell.errors import BrinellError
from brinell.ingest.manifest import read_manifest
from brinell_training import cwru


def matlab_file(*numbers):
    noise = np.random.default_rng(0).normal(size=(100, 1))
    variables = {f"X{n:03}_{end}_time": noise for n in numbers for end in ("DE", "FE")}
    content = io.BytesIO()
    scipy.io.savemat(content, variables)
    return content.getvalue()


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.asked.append(name)
        if name not in self.server.files:
            return self.send_error(404)
        content = self.server.files[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        breaks_off = name in self.server.flaky and self.server.asked.count(name) == 1
        return self.wfile.write(content[:200] if breaks_off else content)


@pytest.fixture
def mirror(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files = {record.name: matlab_file(record.number) for record in cwru.RECORDS}
        server.asked, server.flaky = [], set()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(cwru, "PUBLISHER", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(cwru, "RETRIES", 1)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def fetch(*arguments):
    result = CliRunner().invoke(app, ["fetch-cwru", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_a_download_ends_in_a_manifest_with_the_right_rates(mirror, tmp_path):
    mirror.files["99.mat"] = matlab_file(98, 99)  # as the publisher's does
    mirror.flaky = {"120.mat"}
    fetch(tmp_path, "--load=2")
    normal, *faults = read_manifest(tmp_path / "manifest.csv")
    assert (normal.label, normal.channel, normal.rpm) == ("normal", "X099_DE_time", 1750)
    assert [next(entry.frames()).rate for entry in [normal, *faults]] == [48_000] + [12_000] * 15
    assert (tmp_path / "120.mat").read_bytes() == mirror.files["120.mat"]


def test_a_second_run_fetches_only_what_is_missing(mirror, tmp_path):
    last = mirror.files.pop("260.mat")
    with pytest.raises(BrinellError, match=r"cannot download 260\.mat.*404"):
        fetch(tmp_path, "--load=2")
    mirror.files["260.mat"], mirror.asked = last, []
    fetch(tmp_path, "--load=2", "--url", cwru.PUBLISHER)
    fetch(tmp_path, "--load=2")
    assert mirror.asked == ["260.mat"]


def test_a_file_with_the_wrong_checksum_is_not_kept(mirror, tmp_path):
    with pytest.raises(BrinellError, match=r"97\.mat.*SHA256"):
        fetch(tmp_path)
    assert not list(tmp_path.iterdir())


def test_an_error_page_is_not_taken_for_a_recording(mirror, tmp_path):
    mirror.files["99.mat"] = b"<html>Down for maintenance</html>"
    with pytest.raises(BrinellError, match=r"99\.mat.*download it again"):
        fetch(tmp_path, "--load=2")


def test_a_folder_of_the_publishers_files_needs_no_download(mirror, data, tmp_path):
    fetch(data / "files", "--offline", "--manifest", tmp_path / "m.csv")
    entries = read_manifest(tmp_path / "m.csv")
    found = [(entry.label, next(entry.frames()).rate, entry.rpm) for entry in entries]
    assert found == [("normal", 48_000, 1796), ("IR007", 12_000, 1797), ("IR028", 12_000, 1797)]
    assert not mirror.asked


def test_a_users_own_manifest_is_not_replaced(mirror, tmp_path):
    (tmp_path / "manifest.csv").write_text("mine")
    with pytest.raises(BrinellError, match="exists and differs"):
        fetch(tmp_path, "--load=2")
    assert (tmp_path / "manifest.csv").read_text() == "mine"


def test_the_numbers_agree_with_the_reference_recordings(data):
    rows = csv.DictReader((data / "cwru" / "manifest.csv").read_text().splitlines())
    expected = {int(row["record"]): (row["label"][:5], int(row["condition"])) for row in rows}
    assert {each.number: (each.label[:5], each.load) for each in cwru.RECORDS} == expected
