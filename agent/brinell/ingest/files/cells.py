"""Numbers and times as spreadsheets and loggers write them, in any country."""

import re
from collections.abc import Iterable

import numpy as np

from brinell.ingest.files.source import Values

TIME_OF_DAY = re.compile(r"\d:\d\d:\d\d")
TIMESTAMP_LENGTH = 48
TIMESTAMP_BYTES = f"S{TIMESTAMP_LENGTH}"
MISSING = frozenset(["", "-", "nan", "na", "n/a", "null", "none", "inf", "-inf", "infinity"])

_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_FULLWIDTH = 0xFEE0  # from ASCII to the forms that East Asian keyboards type
_SPELLINGS = str.maketrans(
    {"\N{MINUS SIGN}": "-", "\xa0": " ", "\u202f": " ", "\u2019": "'"}
    | {chr(_FULLWIDTH + ord(character)): character for character in "+,-.0123456789"}
)
_ACCOUNTING_NEGATIVE = re.compile(r"\((.*)\)|(.*)-")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,796: a fraction, or thousands?
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, group in ((".", ","), (",", "."))
}
_TO_PYTHON = {
    ".": str.maketrans("", "", ", '"),
    ",": str.maketrans(",", ".", ". '"),
}


def parse_number(cell: str, mark: str) -> float | None:
    """The cell's value with `mark` as the decimal mark, or None if it is no number."""
    cell = cell.translate(_SPELLINGS).strip()
    if negative := _ACCOUNTING_NEGATIVE.fullmatch(cell):
        cell = f"-{negative[1] or negative[2]}"
    return float(cell.translate(_TO_PYTHON[mark])) if _NUMBER[mark].fullmatch(cell) else None


def is_number(cell: str) -> bool:
    return any(parse_number(cell, mark) is not None for mark in _NUMBER)


def reads_either_way(cell: str) -> bool:
    return bool(_EITHER_WAY.fullmatch(cell.translate(_SPELLINGS).strip()))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most cells prove, or None if none proves one."""
    lead = sum(
        (parse_number(cell, ".") is not None) - (parse_number(cell, ",") is not None)
        for cell in cells
    )
    return None if lead == 0 else "." if lead > 0 else ","


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def is_gap(cell: str) -> bool:
    """Whether the cell stands for a sample that was not taken or not computed."""
    return is_missing(cell) or bool(_SPREADSHEET_ERROR.fullmatch(cell.strip()))


def times_of_day(cells: Values) -> Values:
    """The hh:mm:ss.fff in each byte string as a timedelta, or NaT.

    Rates and gaps need no date, so the order of day and month never matters.
    """
    text = cells.astype(TIMESTAMP_BYTES).view(np.uint8).reshape(-1, TIMESTAMP_LENGTH)
    colon = (text == ord(":")).argmax(axis=1)
    times = np.full(len(cells), np.timedelta64("NaT", "ns"))
    for place in np.unique(colon[(colon > 0) & (colon + 7 < TIMESTAMP_LENGTH)]):
        times[colon == place] = _times_around(text[colon == place], int(place))
    return times


def _times_around(text: Values, colon: int) -> Values:
    digits = np.ascontiguousarray(text[:, colon - 1 : colon + 16].T) - np.uint8(ord("0"))
    tens = text[:, max(colon - 2, 0)] - np.uint8(ord("0"))
    seconds = np.where((tens < 10) & (colon > 1), tens, 0) * np.int64(36_000)
    valid = text[:, colon + 3] == ord(":")
    for place, weight in ((0, 3600), (2, 600), (3, 60), (5, 10), (6, 1)):
        valid &= digits[place] < 10
        seconds += digits[place] * np.int64(weight)
    nanoseconds = seconds * 10**9
    in_fraction = np.isin(text[:, colon + 6], list(b".,:"))
    for place, digit in enumerate(digits[8:]):
        in_fraction &= digit < 10
        nanoseconds += (digit * in_fraction) * np.int64(10 ** (8 - place))
    return np.where(valid, nanoseconds.view("m8[ns]"), np.timedelta64("NaT", "ns"))
