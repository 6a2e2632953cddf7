"""Optional parts of the install."""

from collections.abc import Iterator
from contextlib import contextmanager

from brinell.errors import BrinellError


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import inside the block into the name of the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise BrinellError(
            f"{purpose} needs {error.name}: install brinell[{extra}], "
            f"for example with `pip install '.[{extra}]'` in a clone"
        ) from error
