"""The unit as systemd reads it, and the agent's side of its protocol."""

import os
import signal
import socket
import sys

from brinell.service.settings import load_settings
from tests.support.agent import AgentProcess
from tests.support.deploy import DEPLOY, check
from tests.support.processes import free_port, wait_for

UNIT = DEPLOY / "systemd/brinell@.service"


def test_the_unit_is_valid_and_confined(tmp_path):
    unit = tmp_path / "brinell@main.service"
    unit.write_text(UNIT.read_text().replace("/opt/brinell/bin/brinell", sys.executable))
    assert unit.name not in check("systemd-analyze", "verify", unit)
    check("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)


def test_the_sample_settings_keep_their_state_where_the_unit_may_write():
    assert "StateDirectory=brinell\n" in UNIT.read_text()
    assert load_settings(DEPLOY / "brinell.toml").state_dir.is_relative_to("/var/lib/brinell")


def test_the_agent_feeds_the_watchdog_even_with_no_broker(tmp_path):
    agent = AgentProcess(tmp_path, free_port())
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0brinell-test-{agent.port}")
        systemd.settimeout(60)
        try:
            agent.start(
                ready=False, env=os.environ | {"NOTIFY_SOCKET": f"@brinell-test-{agent.port}"}
            )
            assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", *[b"WATCHDOG=1"] * 2]
            agent.process.send_signal(signal.SIGHUP)
            wait_for(lambda: "reloaded" in agent.log)
            assert agent.stop() == 0
            wait_for(lambda: systemd.recv(99) == b"STOPPING=1")
        finally:
            agent.kill()
