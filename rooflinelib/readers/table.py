"""A table of kernels that someone typed, or saved from a spreadsheet."""

import re
from collections.abc import Mapping, Sequence

from rooflinelib import tables, units
from rooflinelib.errors import InputError, choose, quote
from rooflinelib.hardware.device import PRECISIONS
from rooflinelib.results.kernel import ANY, Launch, kernels_of
from rooflinelib.results.reading import Reading
from rooflinelib.tables import Cell

EXPECTED = "a table with the header name,FLOP,bytes,seconds or name,intensity,GFLOP/s"
# A column, the words that name it, and the units that name it or go with it. The first match wins.
_COLUMNS = (
    ("intensity", r"intensity|ai|oi", r"(?:fl)?ops? ?(?:/|per) ?b(?:yte)?"),
    (
        "rate",
        r"performance|perf|throughput|rate|speed",
        r"[kmgtp]?(?:fl)?ops? ?(?:/|per) ?s(?:ec(?:ond)?)?",
    ),
    ("bandwidth", r"bandwidth|bw", r"[kmgtp]?i?b(?:ytes?)? ?/ ?s(?:ec)?"),
    ("flops", r"operations|work", r"[kmgtp]?(?:fl)?ops?"),
    ("bytes", r"traffic|memory|dram|data", r"[kmgtp]?i?b(?:ytes?)?"),
    (
        "seconds",
        r"time|duration|runtime|elapsed|latency",
        r"[mnuμ]?s(?:ec(?:ond)?s?)?|(?:milli|micro|nano)seconds",
    ),
    ("precision", r"precision|dtype", ""),
    ("launches", r"launches|calls|invocations", ""),
    ("name", r"name|kernel|function|region|routine|label|benchmark|loop|layer|test", ""),
)
_DIMENSIONS = {"flops": units.OPERATIONS, "bytes": units.SIZE, "seconds": units.TIME}
_DIMENSIONS |= {"rate": units.THROUGHPUT, "bandwidth": units.BANDWIDTH}
_DIMENSIONS["intensity"] = units.Dimension(
    "an intensity", "4 FLOP/B", dict.fromkeys(("flop/byte", "flops/byte", "op/byte", "ops/byte"), 1)
)
_USUAL = {"rate": "GFLOP/s", "bandwidth": "GB/s"}
_TOTALS = ("total", "totals")


def _column(title: str) -> tuple[str, str]:
    """Its name and unit, from such as "Time (ms)", "GFLOP/s" or "dram_bytes"."""
    text = re.sub(r"[_()\[\],:]", " ", title[:200].lower())
    if re.search(r"\b(l[123]|peak|roof|percent|read|written|write)\b|%", text):
        return "", ""
    by_unit = [
        (n, found)
        for n, _, unit in _COLUMNS
        if unit and (found := re.findall(rf"(?<![\w/])(?:{unit})(?![\w/])", text))
    ]
    by_word = (name for name, words, _ in _COLUMNS if re.search(rf"\b(?:{words})\b", text))
    if not by_unit:
        return next(by_word, ""), ""
    name, found = by_unit[0]
    unit = max(found, key=lambda each: each[0] in "kmgtpnuμ").replace(" per ", "/").replace(" ", "")
    if name == "flops" and re.search(rf"\b(?:{_COLUMNS[1][1]})\b", text):
        return "rate", unit
    if name == "seconds":
        return name, {"milli": "ms", "micro": "us"}.get(
            unit[:5], re.sub(r"^nano", "n", unit).partition("s")[0] + "s"
        )
    return name, "" if name == "intensity" else re.sub(
        r"b(?:ytes?)?", "B", unit
    ) if "b" in unit else unit


def _missing(names: Sequence[str]) -> list[str]:
    amounts = {"flops", "bytes", "seconds", "rate", "intensity", "bandwidth"} & set(names)
    return [] if len(amounts) > 1 else ["FLOP", "bytes", "seconds"]


def read(content: bytes, place: str) -> Reading:
    rows = tables.find_table(content, place, _column, _missing)
    parts = [
        row
        for row in rows
        if not ("name" in row and row["name"].text.lower().strip(":") in _TOTALS)
    ]
    skipped, rows = 0 < len(parts) < len(rows), parts or rows
    launches = [_launch(_with_rate(row), number) for number, row in enumerate(rows, start=1)]
    # A point with no amounts cannot be added to another.
    names = [launch.name for launch in launches]
    repeated = len(set(names)) < len(names) and any(launch.point for launch in launches)
    launches = (
        [one._replace(name=f"{one.name} (row {n})") for n, one in enumerate(launches, 1)]
        if repeated
        else launches
    )
    remarks = [
        f"The {what} has no unit, and is taken to be in {unit}."
        for key, what, unit in (
            ("seconds", "time", "seconds"),
            ("rate", "rate", "GFLOP/s"),
            ("bandwidth", "bandwidth", "GB/s"),
        )
        if any(key in row and not row[key].unit and row[key].text[-1:].isdigit() for row in rows)
    ]
    return Reading(
        source=place,
        tool="a table",
        kernels=kernels_of(launches),
        remarks=remarks + ["The row of totals is left out."] * skipped,
        remedies=dict.fromkeys(("flops", "bytes", "seconds"), "add them to the table."),
    )


def _with_rate(row: dict[str, Cell]) -> dict[str, Cell]:
    """GFLOPS may be a count or a rate. Beside an intensity and no amounts, it is a rate."""
    cell = row.get("flops")
    if not cell or not cell.unit.endswith("ops") or "rate" in row:
        return row
    if not row.keys() & {"bytes", "seconds"}:
        return {**{key: each for key, each in row.items() if key != "flops"}, "rate": cell}
    if cell.unit not in ("flops", "ops"):
        count = cell.unit[:-1].upper()
        fix = f"Head it {count} for a count, or {count}/s for a rate"
        raise InputError(f"{cell.place}'s header", f"{quote(cell.unit.upper())} is ambiguous", fix)
    return row


def _launch(row: Mapping[str, Cell], number: int) -> Launch:
    """Any three of the figures give the others."""
    given = {}
    for key in _DIMENSIONS.keys() & row.keys():
        if row[key].text.lower() not in ("", "-", "–", "—", "?", "n/a", "na", "unknown"):
            given[key] = row[key].read(_DIMENSIONS[key], _USUAL.get(key, ""))
            if not 0 <= given[key] <= 1e30 or (key == "seconds" and not given[key]):
                raise InputError(
                    row[key].place,
                    f"{quote(row[key].text)} is out of range",
                    "Give an amount above zero, or leave it empty",
                )
    if not given:
        raise InputError(
            next(iter(row.values())).place.rpartition(":")[0],
            "has no figures",
            "Fill it in, or remove it",
        )
    for whole, first, second in (
        ("flops", "rate", "seconds"),
        ("flops", "intensity", "bytes"),
        ("bytes", "bandwidth", "seconds"),
        ("rate", "intensity", "bandwidth"),
    ) * 3:
        if first in given and second in given:
            given.setdefault(whole, given[first] * given[second])
        for known, wanted in ((first, second), (second, first)):
            if given.get(whole) and given.get(known):
                given.setdefault(wanted, given[whole] / given[known])
    precision = ANY
    if (cell := row.get("precision")) and cell.text:
        other = {
            "double": "fp64",
            "dp": "fp64",
            "single": "fp32",
            "sp": "fp32",
            "float": "fp32",
            "half": "fp16",
        }
        word = re.sub(r"^f(?:loat)?(?=\d)", "fp", cell.text.lower())
        precision = choose(other.get(word, word), PRECISIONS, cell.place, "a precision")
    name = row["name"].text if "name" in row and row["name"].text else f"row {number}"
    calls = (
        row["launches"].read(units.NUMBER, "") if "launches" in row and row["launches"].text else 1
    )
    point = None
    if "flops" not in given and all(
        1e-15 < given.get(key, 0) < 1e24 for key in ("rate", "intensity")
    ):
        point = given["rate"], given["intensity"]
    flops = {precision: given.get("flops", 1)} if point or "flops" in given else None
    moved = {"DRAM": given["bytes"]} if "bytes" in given else {}
    return Launch(
        name, given.get("seconds"), flops, moved, calls=int(min(max(calls, 1), 1e15)), point=point
    )
