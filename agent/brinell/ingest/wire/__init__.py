"""MQTT messages to frames, with no socket or clock. `intake.Intake` is the way in."""
