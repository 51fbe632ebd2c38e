"""The colours of a chart. Each also differs in shape or words, so none is the only signal."""

from typing import NamedTuple


class Theme(NamedTuple):
    background: str
    grid: str
    text: str
    muted: str
    roof: str
    memory: str
    fits: str
    fails: str
    pins: tuple[str, ...]

    def of_level(self, level: str) -> str:
        return {"fits": self.fits, "tight": self.memory}.get(level, self.fails)


LIGHT = Theme(
    background="#ffffff",
    grid="#e6e9ee",
    text="#1c2430",
    muted="#667085",
    roof="#1558b0",
    memory="#9a5b00",
    fits="#137a45",
    fails="#c62828",
    pins=("#8e44ad", "#00796b", "#b8500f", "#ad1457", "#5d6d1b", "#455a64"),
)
DARK = Theme(
    background="#111111",
    grid="#2a2e35",
    text="#e8ebf0",
    muted="#9aa4b2",
    roof="#6db1ff",
    memory="#f0b35a",
    fits="#4fd18b",
    fails="#ff7b72",
    pins=("#d2a8ff", "#4dd0c4", "#ffa66b", "#ff8fb8", "#c5d86d", "#b0bec5"),
)
