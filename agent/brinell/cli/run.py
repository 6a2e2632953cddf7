"""`brinell run`"""

import signal

from brinell.cli.common import Config


def run(config: Config) -> None:
    """Run the agent: watch sensors on MQTT, publish states and alerts, serve metrics."""
    from brinell.service.agent import Agent

    agent = Agent(config)
    for name, action in (
        ("SIGINT", agent.stop),
        ("SIGTERM", agent.stop),
        ("SIGHUP", agent.request_reload),
    ):
        if hasattr(signal, name):  # Windows has no SIGHUP
            signal.signal(getattr(signal, name), lambda *_, action=action: action())
    agent.run()
