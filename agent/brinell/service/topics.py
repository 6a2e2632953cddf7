"""The topics that Brinell owns."""

OWN_PREFIXES = ("brinell/sensors/", "brinell/agents/")


def state(sensor: str) -> str:
    return f"brinell/sensors/{sensor}/state"


def alert(sensor: str) -> str:
    return f"brinell/sensors/{sensor}/alert"


def status(agent: str) -> str:
    return f"brinell/agents/{agent}/status"


def command(agent: str) -> str:
    return f"brinell/agents/{agent}/command"


def reply(agent: str) -> str:
    return f"brinell/agents/{agent}/reply"
