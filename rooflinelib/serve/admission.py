"""Let in only so many visitors, as each gets a kernel."""

import re
from dataclasses import dataclass, field
from typing import Any

import tornado.web
from voila.tornado.handler import TornadoVoilaHandler

_BUSY = """<!doctype html><html lang="en"><meta charset="utf-8"><title>rooflinelib is busy</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="max-width:34em;margin:15vh auto;padding:0 1em;font:17px/1.5 system-ui,sans-serif">
<h1>The server is busy</h1><p>All of its {most} places are taken. Each open page takes one, so close
any that you no longer need. This page tries again every 15 seconds, and keeps your link.</p>
<script>setTimeout(() => location.reload(), 15000)</script>"""


@dataclass
class Places:
    most: int
    arriving: int = 0  # requests that have no kernel yet
    kernels: set[str] = field(default_factory=set)


class PageHandler(TornadoVoilaHandler):  # type: ignore[misc]
    def initialize(self, places: Places, **options: Any) -> None:
        super().initialize(**options)
        self._places, self._arriving = places, False

    @tornado.web.authenticated
    async def get(self, path: str | None = None) -> None:
        places = self._places
        places.kernels &= set(self.kernel_manager.list_kernel_ids())
        if not path and places.arriving + len(places.kernels) >= places.most:
            self.set_status(503)
            self.set_header("Retry-After", "15")
            self.write(_BUSY.format(most=places.most))
            return
        self._arriving, places.arriving = True, places.arriving + 1
        try:
            await super().get(path)
        finally:
            self._arrived()

    def write(self, chunk: Any) -> None:
        """Voilà tells only the page which kernel it got."""
        if self._arriving and (found := re.search(r'"kernelId": "([\w-]+)"', str(chunk))):
            self._places.kernels.add(found[1])
            self._arrived()
        super().write(chunk)

    def _arrived(self) -> None:
        self._places.arriving -= self._arriving
        self._arriving = False
