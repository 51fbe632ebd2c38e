"""Judge a measurement against an engine's roofs: its share, its limit, and what to try."""

from typing import NamedTuple

from rooflinelib.analysis.roofline import Roof, find_roof
from rooflinelib.analysis.steps import limit_of
from rooflinelib.hardware.device import Device
from rooflinelib.measurement import Measurement
from rooflinelib.units import plain, prefixed, ratio

# Measured roofs and simulated traffic are each good to a few per cent.
ABOVE, NEAR = 1.1, 0.6
_ABOVE = {
    "formula": "That is above the roof: its data stays in cache, it does less than the formula, "
    "it returns before it is done, or the roof is another machine's.",
    "counted": "That is above the roof: the real caches hold more than the simulated one, "
    "it used more cores, or the roof is another machine's.",
}
_AT_THE_ROOF = {
    "memory": "Memory bandwidth limits it. Move fewer bytes: fuse passes, work in blocks that fit "
    "the cache, or use narrower numbers.",
    "compute": "The peak limits it. Only fewer operations, narrower numbers or more cores help.",
}


class Attained(NamedTuple):
    """`roof` is that of the precision with most of the work. `share` is bound over time."""

    roof: Roof
    share: float | None
    limit: str | None


def roof_for(device: Device, engine: str, precision: str, matrix: bool) -> Roof | None:
    """A precision with no peak of its own, as x87's, takes the nearest that has one."""
    order = (precision, "fp64", "fp32") if precision == "fp80" else (precision, "fp32", "fp64")
    return next(filter(None, (find_roof(device, engine, p, matrix) for p in order)), None)


def attained(part: Measurement, device: Device, engine: str, matrix: bool) -> Attained:
    flops = part.flops_by_precision or {"fp32": 0}
    roofs = {precision: roof_for(device, engine, precision, matrix) for precision in flops}
    times = {roof: 0.0 for roof in roofs.values() if roof}
    for precision, roof in roofs.items():
        if roof:
            times[roof] += flops[precision] / roof.peak.value
    main = max(times, key=times.__getitem__)
    if part.flops is None or part.bytes is None:
        return Attained(main, None, None)
    compute, memory = sum(times.values()), part.bytes / main.bandwidth.value
    share = max(compute, memory) / part.seconds if part.seconds else None
    return Attained(main, share, limit_of(compute, memory))


def diagnosis(part: Measurement, found: Attained, device: Device) -> str:
    """What limits it, and what to try."""
    if found.share is None:
        return "Its work could not be counted, so it has no place on the roofline."
    if found.share > ABOVE:
        return _ABOVE.get(part.origin, _ABOVE["counted"])
    return _AT_THE_ROOF[str(found.limit)] if found.share >= NEAR else _below(part, found, device)


def _below(part: Measurement, found: Attained, device: Device) -> str:
    engine, precision = device.engines[found.roof.engine], found.roof.precision
    rate, flops = part.throughput or 0, part.flops or 0
    if part.instructions and flops < 0.05 * part.instructions:
        return (
            f"Other work limits it, as it does {plain(flops / part.instructions, 2)} FLOP an "
            "instruction. Look at the functions with most instructions."
        )
    if part.vector_share is not None and part.vector_share < 0.55:
        ceiling = engine.ceiling.get("scalar", {}).get(precision)
        at = ceiling and f", at {ratio(rate / ceiling.value, 2, percent=True)} of its ceiling"
        return (
            f"Scalar code limits it{at or ''}. Vectorise it, with inner loops over adjacent "
            "elements, -O3 -march=native, and -ffast-math if they sum."
        )
    first, moved = engine.cache_bandwidth.get("L1"), part.bytes_by_level.get("L1", 0)
    if first and (traffic := moved / (part.seconds or 1)) > first.value / 3:
        return (
            f"Loads and stores limit it, at {prefixed(traffic, 'B/s')} through the caches. "
            "Keep more in registers, by blocking the inner loops."
        )
    ceiling = engine.ceiling.get("vector", {}).get(precision)
    if part.fma_share is not None and part.fma_share < 0.5 and ceiling and rate > ceiling.value / 3:
        return "It makes little use of fused multiply-add. Try -march=native."
    if part.origin == "formula":
        return "Neither roof limits it. Counting it would show what else it does."
    return (
        "Neither roof limits it, so it likely waits on caches or on chains of dependent "
        "operations. Try wider vectors, blocking, and several independent sums."
    )
