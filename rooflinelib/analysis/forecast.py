"""Which coefficients a stage gets, and its time at the middle and the ends of its range."""

from functools import lru_cache
from typing import NamedTuple

from rooflinelib.analysis.demand import Demand
from rooflinelib.analysis.loads import Transfer
from rooflinelib.analysis.machine import Machine
from rooflinelib.analysis.steps import Step
from rooflinelib.calibration import Fitted
from rooflinelib.hardware.device import Engine
from rooflinelib.hardware.efficiency import Coefficients, class_defaults
from rooflinelib.hardware.figure import Figure
from rooflinelib.scenario import Scenario

# The power of the spread by which each end differs from the middle.
ENDS = {"low": -1, "middle": 0, "high": 1}
# Beyond this factor from the sizes that were timed, a calibration is extrapolated.
FAR = 4
_USUAL_LANES = 16


class Assumed(NamedTuple):
    """`origin` is class, profile, naive, calibrated or extrapolated."""

    coefficients: Coefficients
    origin: str


def calibrated(scenario: Scenario, machine: Machine, step: Step) -> Fitted | None:
    own = scenario.calibration
    if own and step.demand and (own.device, own.engine) == (machine.rated.name, step.engine):
        return own.efficiency.get(step.demand.kind)
    return None


def differences(fitted: Fitted, step: Step) -> list[str]:
    """How a stage differs from all that was timed."""
    # Small work is all overhead, so less of one amount matters only with less of the other.
    sizes = ((step.cost.ops, fitted.ops), (step.cost.bytes, fitted.bytes))
    found = {
        "far larger": any(size > FAR * most for size, (_, most) in sizes),
        "far smaller": all(size < least / FAR or not size for size, (least, _) in sizes),
        "another workload": step.stage.workload not in fitted.workloads,
        "at another precision": step.stage.precision not in fitted.precisions,
    }
    return [text for text, differs in found.items() if differs]


def assumed(scenario: Scenario, machine: Machine, step: Step, kind: str) -> Assumed:
    k = usual = machine.usual(step.engine, kind)
    if fitted := calibrated(scenario, machine, step):
        k, origin = fitted.over(usual), "calibrated"
        if differences(fitted, step):
            k, origin = k._replace(spread=max(k.spread, usual.spread)), "extrapolated"
    elif scenario.code == "naive":
        k, origin = _naive(usual, machine, step), "naive"
    else:
        origin = "profile" if machine.fitted(step.engine, kind) else "class"
    # The user's share is of the counted work, so what else would slow it down goes.
    if scenario.compute_efficiency:
        k = k._replace(compute=scenario.compute_efficiency / 100, sample_ops=0, overlap=1)
        k = k._replace(on_chip=Coefficients().on_chip) if kind == "image" else k
    if scenario.memory_efficiency:
        k = k._replace(memory=scenario.memory_efficiency / 100, overlap=1, cache_speedup=1)
    return Assumed(k, origin)


def _naive(tuned: Coefficients, machine: Machine, step: Step) -> Coefficients:
    """It uses no tensor cores, and on a CPU one lane of one core."""
    assert step.roof
    device, precision = machine.device, step.roof.precision
    naive = class_defaults()[device.class_of(step.engine)]["naive"].over(tuned)
    engine = device.engines[step.engine]
    lanes = engine.lane_peak(precision) or engine.lane_peak("fp32") or step.roof.peak
    usable = lanes.value / step.roof.peak.value
    if device.kind_of(step.engine) == "cpu":
        usable /= (engine.cores.value if engine.cores else 1) * _width(engine, precision, lanes)
    compute = min(tuned.compute, naive.compute * usable)
    sample_ops = max(naive.sample_ops, tuned.sample_ops * compute / tuned.compute)
    spread = max(naive.spread, tuned.spread)
    return tuned._replace(compute=compute, sample_ops=sample_ops, spread=spread)


def _width(cpu: Engine, precision: str, peak: Figure) -> float:
    """A measured scalar ceiling is that of about two lanes' multiply-adds."""
    if stated := cpu.vector_units.get(precision):
        return stated.value
    scalar = cpu.ceiling.get("scalar", {}).get(precision)
    return 2 * peak.value / scalar.value if scalar else _USUAL_LANES


def time_at(end: str, scenario: Scenario, machine: Machine, step: Step) -> float:
    """A measured time, and a fixed-function engine's rate, are taken as they are."""
    if not step.demand:
        return step.time
    k = assumed(scenario, machine, step, step.demand.kind).coefficients
    return step.time * max(1, _slowdown(step.demand, k) * k.spread ** ENDS[end])


def step_at(end: str, scenario: Scenario, machine: Machine, step: Step) -> Step:
    """Its traffic grows too, as no code keeps the shared memory busy all the time."""
    time, device = time_at(end, scenario, machine, step), machine.device
    fastest = device.default_engine if not step.on_host else step.engine
    share = (scenario.memory_efficiency or 0) / 100 or machine.usual(fastest, "stream").memory
    moved = step.bytes if end == "low" else min(step.bytes / share, time * step.bandwidth.value)
    return step._replace(time=time, bytes=max(step.bytes, moved))


def transfer_at(end: str, machine: Machine, transfer: Transfer) -> Transfer:
    """A rate below the link's own is a measured one already."""
    link, k = machine.device.link, class_defaults()["link"]["copy"].over(Coefficients())
    if not (link and transfer.bytes):
        return transfer
    time = k.overhead + max(transfer.time, transfer.bytes / link.bandwidth.value / k.memory)
    return transfer._replace(slowdown=max(1, time / transfer.time * k.spread ** ENDS[end]))


@lru_cache(maxsize=2048)
def _slowdown(demand: Demand, k: Coefficients) -> float:
    return demand.expected(k) / demand.bound if demand.bound else 1
