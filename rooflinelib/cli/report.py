"""`roofline report`."""

from functools import partial
from typing import Annotated

from rooflinelib import api
from rooflinelib.cli import arguments
from rooflinelib.cli.arguments import DEVICE, PLATFORM, SCENARIO, option, taking
from rooflinelib.errors import InputError
from rooflinelib.reporting import save_report


@taking(*DEVICE, *SCENARIO, *PLATFORM)
def report(
    work: arguments.Work,
    settings: arguments.Settings = None,
    out: Annotated[str, option("FILE.html", "Default: report.html.")] = "report.html",
    **options: str | None,
) -> None:
    """Write a budget as one HTML file, with plots, other devices, assumptions and sources."""
    if not out.lower().endswith((".html", ".htm")):
        raise InputError("--out", "is not an HTML file's name", "End it in .html")
    result = arguments.call(partial(api.budget, work), settings, **options)
    save_report(result, out)
    print(f"{result.verdict}\nWrote {out}")
