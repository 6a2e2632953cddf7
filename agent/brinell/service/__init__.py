"""The running agent: settings, MQTT, HTTP and the main loop."""
