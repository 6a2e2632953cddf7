"""The one kind of error that users are meant to see."""


class BrinellError(Exception):
    """Bad input or a bad setting. The message names the cause and, where known, the fix."""
