"""A broker, machines and the agent in one process."""
