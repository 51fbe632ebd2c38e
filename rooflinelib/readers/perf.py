"""The output of `perf stat`: as text or with -x, whole or by interval, CPU or control group."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rooflinelib.errors import InputError
from rooflinelib.readers.events import flops_of, plain_name
from rooflinelib.readers.numbers import Numbers
from rooflinelib.results.kernel import ANY, Launch, kernels_of
from rooflinelib.results.reading import Reading

_VALUE = r"(?P<value><not \w+>|\d[\d.,'’\u00a0\u202f]{0,40}(?: \d{3}){0,6})"
_EVENT = r"(?P<event>[A-Za-z][\w./:=-]{1,200})"
_STAMP, _UNIT = r"(?P<stamp>\d+[.,]\d{9})", r"(?P<unit>msec|ns|MiB|Joules)"
_WHERE = r"(?:CPU\d+|[SN]\d[\w-]*[ ,;|\t]+\d+)"  # a CPU, or a socket or core and its count of them
# With -x: the value, its unit, the event, perhaps a control group and a spread, then its run time.
SEPARATED = re.compile(
    rf" *(?:{_STAMP}[,;|\t])?(?:{_WHERE}[,;|\t])?(?P<value><not \w+>|\d+(?:\.\d+)?)"
    rf"(?P<mark>[,;|\t]){_UNIT}?(?P=mark){_EVENT}(?P=mark)(?:[^,;|\t]*(?P=mark)){{0,2}}?\d+(?P=mark)(?P<part>\d+\.\d\d)\b.*"
)
_TEXT = re.compile(
    rf" *(?:{_STAMP} +)?(?:{_WHERE} +)?{_VALUE} +(?:{_UNIT} +)?{_EVENT}"
    r"(?:.*\( *(?P<part>\d+[.,]\d\d)%\))?.*"
)
_MEMORY = re.compile(r"cas_count_(read|write|rd|wr|all)|imc\w*/data_(read|write)s?")
_LANES = "fp_arith_inst_retired.{scalar,128b_packed,256b_packed,512b_packed}_{single,double}"
_NO_COUNTERS = "Without counters: roofline count -- COMMAND"
_REMEDIES = {
    "flops": f"run perf stat with -e for each of {_LANES} on Intel, or fp_ret_sse_avx_ops.all on "
    f"AMD. {_NO_COUNTERS}",
    "bytes": "run perf stat -a -e uncore_imc/cas_count_read/,uncore_imc/cas_count_write/ on Intel, "
    f"or likwid-perfctr -g MEM_DP. {_NO_COUNTERS}",
    "seconds": "add -e duration_time",
}


@dataclass
class _Run:
    name: str
    rows: list[tuple[int, re.Match[str]]] = field(default_factory=list)
    elapsed: str = ""  # never in groups


def read(lines: Sequence[str], place: str) -> Reading:
    runs = [run for run in _runs(lines) if run.rows]
    if not runs:
        said = next(
            (
                line.strip()[:200]
                for line in lines
                if re.search("paranoid|not supported|syntax error", line)
            ),
            "",
        )
        fault = (
            "is a failed run of perf stat" if said else "is perf stat's output, but has no counts"
        )
        raise InputError(place, fault, "Check its events and permissions, or use roofline count")
    last = runs[-1]
    if last.name and not last.elapsed:
        raise InputError(
            place, "is perf stat's output, but is cut short", "Copy it down to the time elapsed"
        )
    numbers = Numbers(row["value"] for run in runs for _, row in run.rows)
    names = [
        (run.name or "program") + f" (run {n})" * (len(runs) > 1)
        for n, run in enumerate(runs, start=1)
    ]
    launches = [_launch(name, run, numbers, place) for name, run in zip(names, runs, strict=True)]
    rows = [row for run in runs for _, row in run.rows]
    remarks = ["Several runs are listed apart, and not added up."] * (len(runs) > 1)
    if any(row["part"] and not row["part"].startswith("100") for row in rows):
        remarks.append("The counters took turns, so perf has scaled them up: they are estimates.")
    widths = {name for row in rows if (name := plain_name(row["event"])).startswith("fp_arith")}
    if 0 < len(widths) < 3:
        remarks.append("Only some vector widths were counted, so the FLOP may be too low.")
    return Reading(
        source=place,
        tool="perf",
        kernels=kernels_of(launches),
        additive=len(runs) == 1,
        remarks=remarks,
        remedies=_REMEDIES,
    )


def _runs(lines: Sequence[str]) -> list[_Run]:
    """Text outside a block of counts is the program's own, unless it has an interval's time."""
    runs, seen = [_Run("")], set[tuple[str, ...]]()
    for number, line in enumerate((line[:1000].rstrip() for line in lines), start=1):
        run = runs[-1]
        if title := re.match(
            r" *Performance counter stats for '?(.*?)'?(?: \(\d+ runs\))?:$", line
        ):
            runs.append(_Run(title[1] or "program"))
        elif elapsed := re.match(
            r" *([0-9]{1,9}[.,][0-9]+) (?:\+- [\d.,]+ )?seconds time elapsed", line
        ):
            run.elapsed = elapsed[1]
        elif row := SEPARATED.fullmatch(line):
            # Without a heading, a run ends where its first line comes again.
            key = (
                line[: row.start("value")],
                row["event"],
                line[row.end("event") : row.start("part")].rstrip("0123456789,;|\t"),
            )
            if key in seen or (row["stamp"] and run.rows and _stamp(row) < _stamp(run.rows[-1][1])):
                runs.append(_Run(""))
                seen.clear()
            seen.add(key)
            runs[-1].rows.append((number, row))
        elif (
            (row := _TEXT.fullmatch(line))
            and (row["stamp"] or run.name)
            and not run.elapsed
            and row["event"] != "seconds"
        ):
            run.rows.append((number, row))
    return runs


def _stamp(row: re.Match[str]) -> float:
    return float((row["stamp"] or "0").replace(",", "."))


def _launch(name: str, run: _Run, numbers: Numbers, place: str) -> Launch:
    counts: dict[str, float | None] = {}
    for number, row in run.rows:
        event = row["event"].lower() if "imc" in row["event"] else plain_name(row["event"])
        if row["value"].startswith(
            "<"
        ):  # In an idle interval, or on the other kind of core, it is 0.
            counts.setdefault(event, None)
            continue
        value = numbers.read(
            row["value"], f"{place}, line {number}", whole=row["unit"] in (None, "ns")
        )
        size = (2**20 if row["unit"] == "MiB" else 64) if _MEMORY.search(event) else 1
        counts[event] = (counts.get(event) or 0) + value * size
    seconds = max(_stamp(row) for _, row in run.rows) or (counts.get("duration_time") or 0) / 1e9
    if run.elapsed:
        seconds = float(run.elapsed.replace(",", "."))
    memory = {event: count for event, count in counts.items() if _MEMORY.search(event)}
    memory = {event: count for event, count in memory.items() if event.endswith("all")} or memory
    ways = " ".join(memory)
    both = "all" in ways or (re.search("read|rd", ways) and "wr" in ways)
    moved = (
        {"DRAM": sum(filter(None, memory.values()))} if both and None not in memory.values() else {}
    )
    return Launch(name, seconds or None, flops_of(counts, ANY), moved)
