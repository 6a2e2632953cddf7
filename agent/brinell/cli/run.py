"""`brinell run`"""

from brinell.cli.common import Config, handle_signals


def run(config: Config) -> None:
    """Run the agent: watch sensors on MQTT, publish states and alerts, serve metrics."""
    from brinell.service.agent import Agent

    agent = Agent(config)
    handle_signals(stop=agent.stop, hang_up=agent.request_reload)
    agent.run()
