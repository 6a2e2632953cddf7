"""What a column's name says about it."""

import re
import unicodedata

from brinell.ingest.units import find_unit

SECONDS_PER = {
    spelling: seconds
    for spellings, seconds in (
        ("s sec secs second seconds", 1.0),
        ("ms msec millis millisecond milliseconds", 1e-3),
        ("us µs μs usec micros microsecond microseconds", 1e-6),
        ("ns nanos nanosecond nanoseconds", 1e-9),
        ("min minutes", 60.0),
    )
    for spelling in spellings.split()
}
DISPLACEMENTS = frozenset(["m", "mm", "um", "µm", "μm", "mil", "mils"])
# Units as they are spelt where a name can hold no slash.
_FLATTENED = {
    "ms2": "m/s2",
    "mps2": "m/s2",
    "m_s2": "m/s2",
    "ms-2": "m/s2",
    "mm_s2": "mm/s2",
    "mms": "mm/s",
    "mmps": "mm/s",
    "mm_s": "mm/s",
    "m_s": "m/s",
    "in_s": "in/s",
    "ips": "in/s",
}
# A lone m outside brackets more often means a motor than metres.
_OTHER_UNITS = {*SECONDS_PER, *_FLATTENED, *DISPLACEMENTS, "rpm"} - {"m"}
_BRACKETED = re.compile(r"(.*?)[\s_]*[(\[]\s*(?:in )?([^(\[]*?)\s*[)\]]")
_BEFORE_UNIT = re.compile(r"[\s_,/]+(?:in )?|(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
MAX_NAME = 120


def is_unit(text: str) -> bool:
    return text.lower() in _OTHER_UNITS or bool(find_unit(text))


def split_header(header: str) -> tuple[str, str | None]:
    """Part `Accel (m/s2)`, `accel_g` or `time in ms` into a name and a unit."""
    header = " ".join(unicodedata.normalize("NFKC", header[:MAX_NAME]).split())
    name, unit = header, header if is_unit(header) else None
    if bracketed := _BRACKETED.fullmatch(header):
        name, unit = bracketed[1] or header, bracketed[2]
    elif unit is None:
        for gap in _BEFORE_UNIT.finditer(header, 1):
            if is_unit(header[gap.end() :]):
                name, unit = header[: gap.start()], header[gap.end() :]
                break
    return name, unit and unflattened(unit)


def unflattened(unit: str) -> str:
    return _FLATTENED.get(unit.lower(), unit)


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
