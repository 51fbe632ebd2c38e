"""A comparison in words: who wins and why, and what that rests on."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rooflinelib.analysis import explain
from rooflinelib.comparison.candidate import Candidate
from rooflinelib.comparison.constraints import limits_text
from rooflinelib.comparison.costs import COSTS, ORDER, Measure, dollars
from rooflinelib.comparison.table import LEGEND, duration, price_text
from rooflinelib.comparison.terms import GOALS, Terms
from rooflinelib.errors import listed
from rooflinelib.units import plain, prefixed, ratio

if TYPE_CHECKING:
    from rooflinelib.comparison.ranking import Comparison

_NOT_A_COMPUTER = {
    "chip": "a board, memory and a power supply",
    "module": "a carrier board",
    "card": "a host computer",
}


def title(one: Candidate) -> str:
    """A long placement is left to the table."""
    where = one.runs_on if len(set(one.placement)) == 1 else one.mode
    return one.name + (f" ({where})" if where else "")


def verdict(result: "Comparison") -> tuple[str, str]:
    """The status, and the rest of what it says."""
    terms, first, winner = result.terms, result.candidates[0], result.winner
    cost = COSTS[ORDER[terms.goal][0]]
    if winner:
        status = f"{GOALS[terms.goal]}:"
        sentences = [f"{title(winner)}, {_why(winner, result)}.", _runner_up(result, cost)]
    elif first.fits:
        status, lacking = "No winner:", "price" if terms.goal == "cheapest" else "power"
        sentences = [f"{_devices(_fitting(result), 'fit')}, but no {lacking} figure is known."]
    else:
        limits = limits_text(terms)
        status = f"Nothing within {limits} fits:" if limits else "Nothing fits:"
        sentences = [_nearest(result), _over_the_limit(result)]
    return status, " ".join(filter(None, (*sentences, _fleet(result, cost))))


def _why(one: Candidate, result: "Comparison") -> str:
    goal, load = result.terms.goal, f"{ratio(one.share, 2, percent=True)} load"
    if goal == "fastest":
        time = COSTS["time"].shown(one)
        return f"with a bound of {time} ({load}), set by {explain.resource(one.result)}"
    if goal == "cheapest":
        cheaper = {
            other.device
            for other in result.candidates
            if other.price is not None and other.price < (one.total_price or 0)
        }
        alone = " alone" * (result.scenario.streams > 1)
        lost = f"; {_devices(len(cheaper), 'do', 'cheaper ')} not fit{alone}" if cheaper else ""
        price = price_text(one)
        return f"{'as' if price.startswith('you') else 'for'} {price}, at {load}{lost}"
    assert one.draw
    idle = ratio(one.draw.idle / one.draw.power, 2, percent=True)
    life = f", or {duration(one.battery_life)} on the battery" if one.battery_life else ""
    known = "an assumed" if "assumed" in one.draw.method else "its"
    return (
        f"at about {COSTS['energy'].shown(one)} a frame{life}: {COSTS['power'].shown(one)} "
        f"at {load}, of which {idle} is {known} idle power"
    )


def _runner_up(result: "Comparison", cost: Measure) -> str:
    winner, second = result.winner, result.runner_up
    if not (winner and second):
        return (
            f"No other device fits{' alone' * (result.scenario.streams > 1)}."
            if _fitting(result) == 1
            else ""
        )
    if cost.order(second) == cost.order(winner):
        return f"Runner-up: {title(second)}, which ties with it."
    return f"Runner-up: {title(second)}, at {cost.shown(second)}."


def _nearest(result: "Comparison") -> str:
    held = [one for one in result.candidates if not one.result.overflow]
    if held:
        one = min(held, key=lambda one: one.share)
        return (
            f"the nearest is {title(one)}, which is {ratio(one.share)} times too slow, "
            f"at {plain(one.max_fps, down=True)} fps at most."
        )
    overs = ((one.result.overflow, one) for one in result.candidates)
    sizes = [
        (over.bytes, over.capacity.value, one) for over, one in overs if over and over.capacity
    ]
    need, have, one = min(sizes, key=lambda size: size[0] / size[1])
    return (
        f"the nearest is {one.name}, which must hold {prefixed(need, 'B', 4)} "
        f"and has {prefixed(have, 'B', 4)}."
    )


def _over_the_limit(result: "Comparison") -> str:
    for one, miss in result.excluded[:1]:
        if one.fits:
            return f"{title(one)} would fit, but {miss.text}."
    return ""


def _best_fleet(result: "Comparison") -> Candidate | None:
    """The best use of several units, if none fits alone or it beats the winner."""
    terms, cost = result.terms, COSTS[ORDER[result.terms.goal][0]]
    fleets = [one for one in result.candidates if one.tier == 1 and _affordable(one, terms)]
    if not result.candidates[0].fits:
        return min(
            fleets, key=lambda one: (terms.goal == "fastest") * (one.units or 0), default=None
        )
    beats = fleets and result.winner and cost.order(fleets[0]) < cost.order(result.winner)
    return fleets[0] if beats and terms.goal != "fastest" else None


def _fleet(result: "Comparison", cost: Measure) -> str:
    if not (one := _best_fleet(result)):
        return ""
    need = f"{result.scenario.streams} streams need {one.units} × {title(one)}"
    if result.terms.goal == "fastest" or cost.of(one) is None:
        return f"{need}."
    total = cost.shown(one) + (" a frame" if result.terms.goal == "energy" else " in all")
    return f"{'Several units beat it: ' * bool(result.winner)}{need}, at {total}."


def _affordable(fleet: Candidate, terms: Terms) -> bool:
    price = math.inf if fleet.total_price is None else fleet.total_price
    watts = (fleet.power_budget or math.inf) * (fleet.units or 1)
    return (terms.max_price is None or price <= terms.max_price) and watts <= (
        terms.max_power or math.inf
    )


def _fitting(result: "Comparison") -> int:
    return sum(one.fits for one in result.best_by_device)


def _devices(count: int, verb: str, kind: str = "") -> str:
    """Such as "1 device fits" and "2 devices fit"."""
    singular = {"do": "does", "have": "has", "are": "is", "cannot": "cannot"}.get(verb, f"{verb}s")
    return f"{count} {kind}device {singular}" if count == 1 else f"{count} {kind}devices {verb}"


def notes(result: "Comparison", selected: Candidate | None = None) -> list[str]:
    """The first says what was compared, and that it is a bound."""
    first = result.winner or result.candidates[0]
    work = explain.work(first.result)
    found = [
        f"For {work}, with {explain.tolerance(first.result)}. Times are ideal bounds, and "
        "real code is often several times slower: raise the tolerance to ask for more room.",
        *_left_out(result),
        *(
            f"{one.name}: {note}"
            for one in filter(None, (first, _best_fleet(result), selected))
            for note in about(one, result.terms)
        ),
        *_assumptions(result),
        LEGEND,
    ]
    return list(dict.fromkeys(found))


def about(one: Candidate, terms: Terms) -> Iterator[str]:
    """What one candidate's figures rest on."""
    device, draw = one.result.device, one.draw
    if one.cost.listed and device.price and one.device not in terms.have:
        bought = f" ({device.price.note})" if device.price.note else ""
        needs = _NOT_A_COMPUTER.get(device.price_covers or "")
        more = f", and leaves out {needs}" if needs else ""
        yield f"Its price is the one at launch{bought}{more}. {device.price.assumption}".strip()
    if draw and draw.method == "coefficients":
        over = one.power_budget and draw.power > one.power_budget * (one.units or 1)
        yield "Its energy is from measured coefficients." + (
            " That is above its rating, so it would slow down." if over else ""
        )
    if draw and device.idle_power and device.idle_power.note:
        yield f"Its idle power is {plain(device.idle_power.value, 4)} W: {device.idle_power.note}."
    if draw and not one.units:
        yield "Its energy and power are those of running flat out, below the frame rate."
    yield from one.result.notes


def _left_out(result: "Comparison") -> Iterator[str]:
    ranked = {one.device for one in result.contenders}
    unranked = [one.name for one in result.best_by_device if one.fits and one.device not in ranked]
    if unranked and result.winner:
        figure = "price" if result.terms.goal == "cheapest" else "power figure"
        yield f"These fit too, but have no known {figure} and so cannot win: {_some(unranked)}."
    shown = {one.device for one in result.candidates}
    if over := {one.device for one, _ in result.excluded} - shown:
        limits = limits_text(result.terms)
        yield f"{_devices(len(over), 'are')} left out as not known to be within {limits}."
    for error in list(result.skipped.values())[:1]:
        yield f"{_devices(len(result.skipped), 'cannot')} run this work. For one, {error.fault}."


def _assumptions(result: "Comparison") -> Iterator[str]:
    terms, candidates = result.terms, result.candidates
    stages = result.scenario.stages
    if any(stage.definition.traits.timed for stage in stages):
        yield "A measured time is taken to be the same on every device."
    if any(stage.pixel_rate for stage in stages):
        yield "A stage's own pixel rate is used only on the scenario's device, in its power mode."
    if any(one.result.machine.discrete for one in candidates):
        yield "The power and price of a card or a chip leave out the rest of its computer."
    assumed = [f"electricity at {dollars(terms.electricity)} a kWh, day and night"]
    if any("assumed" in (one.energy_method or "") for one in candidates):
        assumed.insert(
            0, f"an unknown idle power is {plain(100 * terms.idle_share)}% of the rating"
        )
    currencies = {one.cost.currency for one in candidates} | terms.converted
    assumed += [f"1 {c} = {plain(terms.rates[c], 6)} USD" for c in sorted(currencies - {"USD"})]
    yield f"Assumptions that you can change: {'; '.join(assumed)}."


def _some(names: list[str]) -> str:
    return listed(names if len(names) <= 4 else [*names[:3], f"{len(names) - 3} more"])
