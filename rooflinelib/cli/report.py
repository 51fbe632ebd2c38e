"""`roofline report`."""

from functools import partial
from typing import Annotated

from rooflinelib import api
from rooflinelib.cli import arguments
from rooflinelib.cli.arguments import option
from rooflinelib.errors import InputError
from rooflinelib.reporting import save_report


def report(
    work: arguments.Work,
    settings: arguments.Settings = None,
    out: Annotated[str, option("FILE.html", "Default: report.html.")] = "report.html",
    device: arguments.DeviceOption = None,
    engine: arguments.Engine = None,
    mode: arguments.Mode = None,
    precision: arguments.Precision = None,
    fps: arguments.Fps = None,
    tolerance: arguments.Tolerance = None,
    streams: arguments.Streams = None,
    host: arguments.Host = None,
    basis: arguments.Basis = None,
    calibration: arguments.Calibration = None,
) -> None:
    """Write a budget as one HTML file, with plots, other devices, assumptions and sources."""
    if not out.lower().endswith((".html", ".htm")):
        raise InputError("--out", "is not an HTML file's name", "End it in .html")
    result = arguments.call(
        partial(api.budget, work),
        settings,
        device=device,
        engine=engine,
        mode=mode,
        precision=precision,
        fps=fps,
        tolerance=tolerance,
        streams=streams,
        host=host,
        basis=basis,
        calibration=calibration,
    )
    save_report(result, out)
    print(f"{result.verdict}\nWrote {out}")
