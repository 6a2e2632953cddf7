"""Troubles that are hard to bring about in a running agent, shown on one that is not started."""

import pytest

from brinell.pages import status
from brinell.service import agent as service
from tests.support.agent import AgentProcess


@pytest.fixture
def agent(tmp_path):
    agent = service.Agent(AgentProcess(tmp_path, broker_port=1).config)
    yield agent
    agent._web.server_close()
    agent._close_storage()


def test_a_stalled_agent_says_that_its_page_is_old(agent, monkeypatch):
    assert b"has stalled" not in status.overview_page(agent, {})
    monkeypatch.setattr(service, "STALLED_SECONDS", 0)
    page = status.overview_page(agent, {})
    assert b"has stalled" in page
    assert b'<main class="outdated">' in page


def test_failing_storage_is_named_and_the_verdict_still_shows(agent):
    sensor = agent.fleet.admit("pump", 0)
    agent.history.problem = "the disk is full"
    (agent.settings.state_dir / "history.db").write_bytes(b"damaged" * 1000)
    page = status.sensor_page(agent, sensor, {"range": "week"})
    assert b"Storage is failing:</strong> the disk is full" in page
    assert b"The history cannot be read" in page
    assert b"No alarm on record" not in page
    assert b"Waiting for its first measurement" in page


def test_a_huge_fleet_is_cut_short_and_the_rest_can_be_found(agent):
    for number in range(status.MOST_ROWS + 5):
        agent.fleet.admit(f"pump-{number}", 0)
    last = f">pump-{status.MOST_ROWS + 4}<".encode()
    page = status.overview_page(agent, {})
    assert b">5 more" in page
    assert last not in page
    assert last in status.overview_page(agent, {"find": str(status.MOST_ROWS + 4)})
