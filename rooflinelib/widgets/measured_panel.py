"""The Measured tab: saved results of `roofline machine`, `count` and `tune`. It runs nothing."""

from html import escape

import ipywidgets as widgets

from rooflinelib import files
from rooflinelib.analysis.printout import Table
from rooflinelib.hardware.catalogue import catalogue
from rooflinelib.hardware.device import Device
from rooflinelib.hardware.modes import in_mode
from rooflinelib.hardware.profile import parse_profile
from rooflinelib.plots.builds import ACROSS, BuildsChart
from rooflinelib.plots.measured_scene import Measured
from rooflinelib.results import roofs
from rooflinelib.results.run import Run
from rooflinelib.results.saved import parse_result
from rooflinelib.results.tuning import Tuning
from rooflinelib.widgets import markup
from rooflinelib.widgets.bridge import BokehView
from rooflinelib.widgets.controls import Choice, Control, box, toggle_class
from rooflinelib.widgets.file_buttons import FileButtons
from rooflinelib.widgets.live_plot import LivePlot
from rooflinelib.widgets.panel import Panel

Saved = Device | Run | Tuning
_MOST_UPLOADS, _MOST_ROWS = 20, 50
_HOW = """<p>This page runs nothing. Measure on your own machine, and upload the file.</p>
<p>Its roofs:<br><code>roofline machine --out mine.toml</code></p>
<p>A program's FLOP, bytes and time:<br><code>roofline count --out run.json -- ./program</code></p>
<p>Builds of one source:<br>
<code>roofline tune main.c --flags=-O3 --flags=-Os --out builds.json</code></p>"""


class MeasuredPanel(Panel):
    def __init__(self, start: Saved | None = None) -> None:
        super().__init__()
        self._saved: dict[str, Saved] = {"Given": start} if start else {}
        self._saved |= {
            f"Profile: {k}": d for k, d in catalogue()[0].items() if roofs.is_measured(d)
        }
        for path in sorted((files.shipped("examples") / "measured").iterdir()):
            self._saved[f"Example: {path.stem.replace('-', ' ')}"] = _parse(
                path.read_bytes(), path.name
            )
        self._most = len(self._saved) + _MOST_UPLOADS
        self._menu = Choice("result", "Result", self.update)
        self._options = {
            name: Choice(name, title, self.update)
            for name, title in (
                ("mode", "Cores"),
                ("precision", "Precision"),
                ("args", "Input"),
                ("across", "Across"),
            )
        }
        self._rows: Table = []
        self._plot, self._builds = LivePlot(), BuildsChart()
        self._builds_view = BokehView(self._builds, "Builds")
        self._chart = box("rl-column")
        self._table, self._notes = (
            widgets.HTML(_dom_classes=(c,)) for c in ("rl-figures", "rl-notes")
        )
        upload = FileButtons("result", ".json,.toml,.txt", self._uploaded)
        controls = (self._menu, *self._options.values(), upload)
        self._lay_out(
            (
                box("rl-group", *(control.widget for control in controls)),
                widgets.HTML(_HOW, _dom_classes=("rl-how",)),
            ),
            (self._chart, box("rl-column rl-details", self._table, self._notes)),
        )
        self.widget.add_class("rl-measured")
        self._choose(next(iter(self._saved)))

    def _choose(self, key: str) -> None:
        self._menu.set(key, {name: name for name in self._saved})
        self.update()

    def _uploaded(self, content: bytes, name: str) -> None:
        result, key = _parse(content, name), f"Uploaded: {name}"
        if isinstance(result, Device):
            Measured.of_device(result)
        self._saved[key] = result
        if len(self._saved) > self._most:
            del self._saved[
                next(old for old in self._saved if old.startswith("Uploaded") and old != key)
            ]
        self._choose(key)

    def _controls(self) -> list[Control]:
        return [self._menu]

    def _option(self, name: str, labels: dict[str, str], usual: str | None = None) -> str:
        """Offer these, and keep the choice if it is among them."""
        choice = self._options[name]
        choice.set(next(key for key in (choice.value, usual, *labels) if key in labels), labels)
        choice.show(len(labels) > 1)
        return str(choice.value)

    def _recompute(self, dragging: bool) -> None:
        result = self._saved[self._menu.value]
        offered = (
            ("args", "across")
            if isinstance(result, Tuning)
            else ("mode", "precision") * isinstance(result, Device)
        )
        for name in self._options.keys() - offered:
            self._options[name].show(False)
        if isinstance(result, Tuning):
            args = self._option("args", {args: args or "none" for args in result.inputs})
            self._builds.show(result, args, self._option("across", ACROSS))
            self._builds_view.flush()
            verdict, self._rows, notes = result.verdict, result.table(args), result.notes
        elif isinstance(result, Run):
            self._plot.show(result, hold_axes=False)
            verdict, self._rows = result.verdict, result.table(_MOST_ROWS)
            notes = [result.summary(), *result.notes]
        else:
            verdict, notes = (
                self._show_roofs(result),
                [roofs.COUNTING * roofs.is_measured(result), result.note],
            )
        self._chart.children = [self._builds_view if isinstance(result, Tuning) else self._plot]
        self.verdict.value = f'<p role="status"><span>{escape(verdict)}</span></p>'
        self._table.value = markup.table(map(escape, self._rows[0]), self._rows[1:])
        toggle_class(self._table, "rl-wraps-last", not isinstance(result, Run))
        self._notes.value = markup.notes(notes[0], filter(None, notes[1:]))
        self.result = result

    def _show_roofs(self, device: Device) -> str:
        mode = (
            self._option("mode", {name: name for name in device.modes or [""]}, device.default_mode)
            or None
        )
        running = in_mode(device, mode)
        known = running.engines[running.default_engine].precisions or ["fp32"]
        precision = self._option("precision", {name: name for name in known}, "fp32")
        self._plot.show(Measured.of_device(device, mode, precision), hold_axes=False)
        self._rows = roofs.table(device, mode)
        return roofs.headline(device, mode)


def _parse(content: bytes, name: str) -> Saved:
    """By its content, as a redirected --json may have any name."""
    if name.lower().endswith(".json") or files.decode(content[:400], "ignore").lstrip().startswith(
        "{"
    ):
        return parse_result(content, name)
    return parse_profile(content, name)
