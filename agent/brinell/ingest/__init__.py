"""Messages and files to frames."""
