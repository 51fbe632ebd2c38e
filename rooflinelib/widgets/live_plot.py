"""The roofline chart as a widget."""

from typing import Any

from rooflinelib.analysis.budget import Budget, check_results
from rooflinelib.plots.roofline import X_START, RooflineChart
from rooflinelib.widgets.bridge import BokehView


class LivePlot(BokehView):
    """What `rooflinelib.plot` returns."""

    def __init__(self) -> None:
        self._chart = RooflineChart()
        super().__init__(self._chart, "Roofline")

    def show(
        self, result: Budget, *pinned: Budget, x_start: Any = None, hold_axes: bool = True
    ) -> None:
        """Show another result in place. Held axes grow to keep it in view, but never shrink."""
        check_results(result, *pinned)
        start = None if x_start is None else X_START.read(x_start)
        self._chart.show(result, pinned, start, hold_axes=hold_axes)
        self.flush()
