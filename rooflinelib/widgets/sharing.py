"""Keep a dashboard's state in the page's address, and offer its result as files."""

import logging
from collections.abc import Mapping
from typing import Any, Protocol

from rooflinelib import links
from rooflinelib.errors import InputError, listed
from rooflinelib.widgets.page import Page
from rooflinelib.widgets.panel import Panel


class Tabs(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def panels(self) -> Mapping[str, Panel]: ...

    def restore(self, title: str, states: Mapping[str, links.State]) -> None: ...


class SharedPage(Page):
    def __init__(self, tabs: Tabs) -> None:
        super().__init__(shared=True)
        self._tabs, self._opened = tabs, False

    def answer(self, message: Any) -> dict[str, Any]:
        fault, panel = "", self._tabs.panels[self._tabs.title]
        match message:
            case {"kind": "open", "link": str(link)} if not self._opened:
                self._opened, fault = True, self._open(link) if link else ""
                panel = self._tabs.panels[self._tabs.title]
            case {"kind": "export", "title": str(title)} if title in panel.exports():
                if panel.is_stale:
                    fault = "The result is out of date. Correct the bad value first."
                else:
                    name, content = panel.exports()[title]()
                    self.send({"kind": "file", "name": name}, [content])
        return {"fault": fault, "exports": list(panel.exports()), **self._link()}

    def _open(self, link: str) -> str:
        try:
            state = links.state_of(link)
            self._tabs.restore(state["tab"], state["tabs"])
        except Exception as error:  # Whatever a link holds, the visitor must get a working page.
            logging.getLogger(__name__).debug("A link could not be opened", exc_info=True)
            self._tabs.restore("Budget", {})
            fault = error if isinstance(error, InputError) else links.damaged()
            return f"{fault} These are the defaults."
        return ""

    def _link(self) -> dict[str, str]:
        """While it is too long, the largest tab goes."""
        title, states = self._tabs.title, dict[str, links.State]()
        lacks = list(filter(None, [self._tabs.panels[title].unshared]))
        for name, panel in self._tabs.panels.items():
            try:
                states |= {name: state} if (state := panel.state()) and (panel.result) else {}
            except InputError:
                lacks.append(f"the {name} tab, which holds a bad value")
        while len(link := links.link_of({"tab": title, "tabs": states})) > links.MOST_CHARACTERS:
            sizes = {name: len(links.link_of(state)) for name, state in states.items()}
            largest = max(sizes, key=sizes.__getitem__)
            del states[largest]
            lacks.append(f"the {largest} tab, whose uploads are too large")
        note = f"A link cannot hold {listed(lacks)}. Send that as a file." if lacks else ""
        return {"link": link, "note": note}
