"""`brinell export`"""

from pathlib import Path
from typing import Annotated

import typer

from brinell.extras import needs_extra


def export(
    folder: Annotated[Path, typer.Argument(help="The --out folder of a finished training run.")],
) -> None:
    """Turn a training run into one verified ONNX file."""
    with needs_extra("train", "export"):
        from brinell_training.folder import RunFolder

    print(RunFolder(folder).export())
