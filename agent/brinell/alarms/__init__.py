"""The alarm state machine, and what is stored."""
