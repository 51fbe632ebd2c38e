"""Options that commands share. Numbers arrive as text, so that they may carry units."""

from collections.abc import Callable, Container
from typing import Annotated, Any, TypeVar

import typer

from rooflinelib.errors import InputError, quote, tidy
from rooflinelib.hardware.device import PRECISIONS

Result = TypeVar("Result")
_SINGULAR = {"devices": "device", "category": "class", "prices": "price", "rates": "rate"}


def option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


def many(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{text} Repeatable.", show_default=False)


Work = Annotated[str, typer.Argument(metavar="WORKLOAD|SCENARIO.toml", help="See below.")]
Settings = Annotated[
    list[str] | None, typer.Argument(metavar="[name=value ...]", help="See below.")
]
DeviceOption = Annotated[str | None, option("ID|FILE", "See `roofline devices`.")]
Engine = Annotated[str | None, option("NAME", "cpu, gpu, ... Default: the GPU.")]
Mode = Annotated[str | None, option("NAME", "A power mode, such as 15W.")]
Precision = Annotated[str | None, option("P", f"{', '.join(PRECISIONS)}. Default: fp32.")]
Fps = Annotated[str | None, option("N", "Frames a second. Default: 30.")]
Tolerance = Annotated[str | None, option("X", "Headroom. Default: 0.2, or 20%.")]
Streams = Annotated[str | None, option("N", "Cameras or other sources. Default: 1.")]
Host = Annotated[str | None, option("ID|FILE", "Lends a discrete device its CPU.")]
Basis = Annotated[str | None, option("BASIS", "expected (default), or bound for the ideal.")]
Calibration = Annotated[str | None, option("FILE", "From `roofline calibrate`.")]
Cores = Annotated[str | None, option("N", "Typed-in platform: CPU cores.")]
VectorUnits = Annotated[str | None, option("N", "Lanes per core, over all pipes.")]
FmaFactor = Annotated[str | None, option("N", "2 with fused multiply-add, else 1.")]
CpuGhz = Annotated[str | None, option("X", "The CPU's clock.")]
GpuGflops = Annotated[str | None, option("X", "Typed-in platform: the GPU's peak at --precision.")]
Bandwidth = Annotated[str | None, option("GBPS", "Typed-in platform: memory bandwidth in GB/s.")]


def call(function: Callable[..., Result], settings: list[str] | None, **options: object) -> Result:
    """Call the Python interface, and name an option by its flag if it is at fault."""
    given = {name: value for name, value in options.items() if value is not None}
    parameters = _parameters(settings or [], options)
    try:
        return function(**given, **parameters)
    except InputError as error:
        raise error.at(_flag(error.place)) if error.place in options else error from None


def _flag(name: str) -> str:
    return "--" + _SINGULAR.get(name, name).replace("_", "-")


def _parameters(settings: list[str], options: Container[str]) -> dict[str, Any]:
    parameters = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        name = name.strip()
        if not (name and equals):
            fix = "Write parameters without spaces, like width=1920, and a device as --device ID"
            raise InputError(quote(setting), "is not name=value", fix)
        if name in options:
            raise InputError(name, "is an option, not a parameter", f"Write {_flag(name)} {value}")
        if name in parameters:
            raise InputError(tidy(name), "is given twice", "Keep one")
        parameters[name] = value
    return parameters
