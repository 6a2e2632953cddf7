import pytest

from tests.support.agent import AgentProcess
from tests.support.broker import Client


@pytest.fixture
def client(broker):
    with Client(broker.port) as client:
        yield client


@pytest.fixture
def agent(tmp_path, broker):
    """Not started yet, so that a test can configure it first."""
    agent = AgentProcess(tmp_path / "agent", broker.port)
    yield agent
    agent.kill()
