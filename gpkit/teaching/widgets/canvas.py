"""The browser's side of a live figure: it shows frames, and sends back clicks, drags and keys."""

from pathlib import Path

from anywidget import AnyWidget
from traitlets import Bool, Bytes, Int, List, Unicode

REACH = 14  # how near a point the pointer must be, in hundredths of the figure's inches


class Canvas(AnyWidget):
    """Sends one event, then waits for any message in reply. See canvas.js."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")

    frame = Bytes().tag(sync=True)
    size = List[int]().tag(sync=True)  # width and height on the page, in CSS pixels
    summary = Unicode().tag(sync=True)  # for screen readers
    readout = Unicode().tag(sync=True)
    error = Unicode().tag(sync=True)
    clickable = Bool().tag(sync=True)
    playing = Bool().tag(sync=True)
    handles = List[list[float]]().tag(sync=True)  # where the points that can be dragged are
    reach = Int(REACH).tag(sync=True)
