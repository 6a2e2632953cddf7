"""The Case Western Reserve University bearing recordings: drive end, faults at 12 kHz.

No file states its rate, and the normal ones were recorded four times as fast as the others.
"""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pooch

from brinell.diagnosis.verdict import NORMAL
from brinell.errors import BrinellError
from brinell.ingest.files import ReadOptions, column_names, read_frames
from brinell.ingest.manifest import format_manifest, write_manifest

log = logging.getLogger(__name__)

PUBLISHER = "https://engineering.case.edu/sites/default/files/"
RETRIES = 3  # the publisher's server often breaks off
NORMAL_RATE = 48_000
FAULT_RATE = 12_000
NOMINAL_RPM = (1797, 1772, 1750, 1730)  # by load, for the files that hold no speed
ORDERS = {"bpfo": 3.5848, "bpfi": 5.4152, "bsf": 2.3568}  # of the 6205 bearing
LOCATIONS = {"B": "ball", "I": "inner_race", "O": "outer_race"}
# The publisher's numbers for 0 to 3 hp. Outer-race faults lie at 6 o'clock unless marked.
NUMBERS = {
    NORMAL: (97, 98, 99, 100),
    "B007": (118, 119, 120, 121),
    "B014": (185, 186, 187, 188),
    "B021": (222, 223, 224, 225),
    "B028": (3005, 3006, 3007, 3008),
    "IR007": (105, 106, 107, 108),
    "IR014": (169, 170, 171, 172),
    "IR021": (209, 210, 211, 212),
    "IR028": (3001, 3002, 3003, 3004),
    "OR007": (130, 131, 132, 133),
    "OR007@3": (144, 145, 146, 147),
    "OR007@12": (156, 158, 159, 160),
    "OR014": (197, 198, 199, 200),
    "OR021": (234, 235, 236, 237),
    "OR021@3": (246, 247, 248, 249),
    "OR021@12": (258, 259, 260, 261),
}
SHA256 = {
    97: "16bf48babcf1c7ac224bc1a81cd9eafdb27e42d5cf559761907e067e8eeadf3c",
    105: "f80b0ea04fd06b372a0eaec7c056543ea37e4bb4727a5b173d2a5bacd2aa9cab",
    118: "b00628f8dd8d1d930af77fa465d1e5cdb385fe259489053f91f3680bda7f640e",
    130: "35a095307d0971477049b343a1b5981dde465a58fb7f233ad89b035068c1717d",
    3001: "2e7400f922b75888dbee1fc3ab8c7cd770822127aa97353b7b622de103e79d46",
}


@dataclass(frozen=True, slots=True)
class Record:
    number: int
    label: str
    load: int  # hp

    @property
    def name(self) -> str:
        return f"{self.number}.mat"


RECORDS = [
    Record(number, label, load)
    for label, numbers in NUMBERS.items()
    for load, number in enumerate(numbers)
]


def download(records: Sequence[Record], folder: Path, url: str) -> None:
    """Fetch what `folder` lacks. A file appears only once it is whole."""
    pooch.get_logger().setLevel(logging.WARNING)
    registry = {record.name: SHA256.get(record.number) for record in records}
    store = pooch.create(folder, url.rstrip("/") + "/", registry=registry, retry_if_failed=RETRIES)
    for count, record in enumerate(records, 1):
        log.info("%s (%d of %d)", record.name, count, len(records))
        try:
            store.fetch(record.name)
        except (OSError, ValueError) as error:
            raise BrinellError(
                f"cannot download {record.name}: {error}. Run the command again to go on from here"
            ) from error


def describe(records: Sequence[Record], folder: Path, manifest: Path) -> None:
    """Write the manifest of those records that lie in `folder` or below it.

    One that is there already may have been edited, and is never replaced by another.
    """
    paths = {path.name: path for path in sorted(folder.rglob("*.mat"))}
    found = [record for record in records if record.name in paths]
    if not found:
        raise BrinellError(f"{folder}: holds no file under its publisher's name, such as 105.mat")
    log.info("found %d of the %d recordings", len(found), len(records))
    rows = [_row(record, paths[record.name], manifest.parent) for record in found]
    try:
        if manifest.exists() and manifest.read_bytes() != format_manifest(rows):
            raise BrinellError(f"{manifest} exists and differs; remove it, or pass --manifest")
        write_manifest(manifest, rows)
    except OSError as error:
        raise BrinellError(f"{manifest}: {error.strerror}; pass --manifest") from error


def _row(record: Record, path: Path, folder: Path) -> dict[str, object]:
    rate = NORMAL_RATE if record.label == NORMAL else FAULT_RATE
    try:
        channel, rpm = _drive_end(record, path, rate)
    except BrinellError as error:
        raise BrinellError(f"{error}. Delete the file and download it again") from error
    return {
        "path": Path(os.path.relpath(path.resolve(), folder.resolve())),
        "label": record.label,
        "sample_rate": rate,
        "channel": channel,
        "rpm": rpm or NOMINAL_RPM[record.load],
        **ORDERS,
        "bearing": record.label.partition("@")[0],
        "location": LOCATIONS.get(record.label[0], NORMAL),
        "condition": record.load,
        "record": record.number,
    }


def _drive_end(record: Record, path: Path, rate: float) -> tuple[str, float | None]:
    """The variable and the speed. Some files number it otherwise, and one also holds another's."""
    if record.number in SHA256 and pooch.file_hash(str(path)) != SHA256[record.number]:
        raise BrinellError(f"{path}: differs from the publisher's file")
    own = f"X{record.number:03}_DE_time"
    channel = own if own in column_names(path) else "DE"
    return channel, next(read_frames(path, ReadOptions(sample_rate=rate, channel=channel))).rpm
