"""`brinell fetch-cwru`"""

from pathlib import Path
from typing import Annotated

import typer

from brinell.extras import needs_extra


def fetch_cwru(
    folder: Annotated[Path, typer.Argument(help="For the .mat files and manifest.csv.")],
    manifest: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the manifest here instead.")
    ] = None,
    offline: Annotated[
        bool, typer.Option("--offline", help="Download nothing; list the files already there.")
    ] = False,
    url: Annotated[
        str | None, typer.Option(help="A mirror that serves 97.mat and the rest.")
    ] = None,
    load: Annotated[
        list[int] | None,
        typer.Option(min=0, max=3, metavar="HP", help="Only this motor load; may be repeated."),
    ] = None,
) -> None:
    """Download the CWRU bearing recordings, or take a folder of them, and write their manifest."""
    with needs_extra("train", "fetch-cwru"):
        from brinell_training import cwru

    records = [record for record in cwru.RECORDS if not load or record.load in load]
    if not offline:
        cwru.download(records, folder, url or cwru.PUBLISHER)
    manifest = manifest or folder / "manifest.csv"
    cwru.describe(records, folder, manifest)
    print(manifest)
