"""The Learn tab: a link to each lesson."""

from html import escape
from urllib.parse import quote

import ipywidgets as widgets

from rooflinelib import course
from rooflinelib.links import State
from rooflinelib.widgets.panel import Panel


class LearnPanel(Panel):
    def __init__(self) -> None:
        super().__init__()
        items = "".join(
            f'<li><a href="lessons/{quote(lesson.path.name)}">{escape(lesson.title)}</a>'
            f"<br>{escape(lesson.question)}</li>"
            for lesson in course.lessons_in(course.folder())
        )
        about = (
            "Each lesson takes about 15 minutes. You guess, move a slider, and check your answers."
        )
        if not course.is_served():
            about += " The links work in the folder that <code>roofline lab</code> makes."
        self.widget = widgets.HTML(f"<p>{about}</p><ol>{items}</ol>", _dom_classes=("rl-learn",))

    def restore(self, state: State) -> None:
        """It has no state."""
