"""Read a table as people and spreadsheets save it, and write one that is safe to open."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rooflinelib import files, units
from rooflinelib.errors import InputError, listed

_DELIMITERS = ",;\t| "
_HEADER = re.compile(r"\W*([^\W_]+)[\W_]*(?:in )?(.*?)\W*")


class Cell(NamedTuple):
    text: str
    unit: str  # from its column's header, as in "upload (ms)"
    place: str

    def read(self, dimension: units.Dimension, usual_unit: str) -> float:
        unit = self.unit or usual_unit
        units.read(f"1 {unit}", dimension, f"{self.place}'s header")
        return units.read(self.text, dimension, self.place, bare=unit)


def read_table(
    content: bytes, place: str, columns: Sequence[str], optional: Sequence[str] = ()
) -> list[dict[str, Cell]]:
    """The rows below the first line that names all the columns, in any order and letter case."""
    files.check_size(len(content), place)
    lines = unicodedata.normalize("NFKC", files.decode(content, "replace")).splitlines()
    try:
        start, delimiter, header = _find_header(lines, place, columns)
        reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True)
        records = [(start + 1 + reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(place, f"is not a table ({error})", "Save it as CSV") from None
    rows = []
    for number, cells in records:
        # Empty lines, comments, a Markdown table's rule, and the header again.
        if (
            not re.search(r"\w", "".join(cells))
            or re.match(r"#(?!\d)", cells[0])
            or _names(cells) == header
        ):
            continue
        if any(cells[len(header) :]):
            fix = "Use decimal points, or separate the columns with semicolons"
            raise InputError(f"{place}, line {number}", "has more cells than the header", fix)
        if delimiter == ";":  # Spreadsheets write it only where the comma is the decimal mark.
            cells = [re.sub(r"^(\d+),(\d+)\b(?![.,])", r"\1.\2", cell) for cell in cells]
        cells += [""] * len(header)
        row = {
            name: Cell(text, unit, f"{place}, line {number}: {name}")
            for (name, unit), text in zip(header, cells, strict=False)
        }
        if unit := row.get("unit") or row.get("units"):
            row = {name: cell._replace(unit=cell.unit or unit.text) for name, cell in row.items()}
        rows.append({name: row[name] for name in (*columns, *optional) if name in row})
    if not rows:
        raise InputError(place, "has no rows below its header", "Add them")
    return rows


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """With the mark by which Excel knows UTF-8. A text that it would run as a formula gets a '."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def _inert(cell: object) -> object:
    risky = isinstance(cell, str) and re.match(r"\s*[=+@-]|[\t\r]", cell)
    return f"'{cell}" if risky and not re.fullmatch(r"-[0-9.]+(e-?\d+)?", str(cell)) else cell


def _names(cells: Sequence[str]) -> list[tuple[str, str]]:
    """Each header's first word, and the unit after it, if any."""
    found = (
        _HEADER.fullmatch(re.sub(r"(?i)[ _]time\b|_time(?=_)", "", cell[:200])) for cell in cells
    )
    return [(match[1].lower(), match[2]) if match else ("", "") for match in found]


def _find_header(
    lines: Sequence[str], place: str, columns: Sequence[str]
) -> tuple[int, str, list[tuple[str, str]]]:
    missing = list(columns)
    for number, line in enumerate(lines[:100]):
        for delimiter in _DELIMITERS:
            header = _names(
                next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            )
            names = [name for name, _ in header]
            missing = min(missing, [name for name in columns if name not in names], key=len)
            if not missing:
                for name in (name for name in columns if names.count(name) > 1):
                    raise InputError(
                        f"{place}, line {number + 1}", f"has two {name} columns", "Keep one"
                    )
                return number, delimiter, header
    fault = f"has no column named {listed(missing, 'or')}"
    raise InputError(place, fault, f"Save it as CSV with the header {','.join(columns)}")
