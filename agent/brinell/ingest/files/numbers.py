"""Numbers as spreadsheets write them, in any country."""

import re
from collections.abc import Iterable

_SPELLINGS = str.maketrans({"\N{MINUS SIGN}": "-", "\xa0": " ", "\u202f": " ", "\u2019": "'"})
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
