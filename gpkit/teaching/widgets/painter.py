"""Turns a figure into frames quickly, by drawing its axes, ticks and legend only when they change."""

import io
import textwrap

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

PIXELS_PER_INCH = 100  # on the page; a dense screen gets more pixels in the same space


class Painter:
    """What is on `figure` now is its background. Whatever is added later lasts for one frame."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self.agg = FigureCanvasAgg(figure)
        self.lasting = {artist for axes in figure.axes for artist in axes.get_children()}
        self.data_limits = {axes: axes.dataLim.frozen() for axes in figure.axes}
        self.drawn_for: object = None

    def fleeting(self) -> list[Artist]:
        return [a for axes in self.figure.axes for a in axes.get_children() if a not in self.lasting]

    def clear(self) -> None:
        for artist in self.fleeting():
            artist.remove()
        for axes, limits in self.data_limits.items():
            axes.dataLim.set_points(limits.get_points().copy())
            axes.containers.clear()
            axes.set_prop_cycle(None)

    def frame(self) -> bytes:
        """JPEG without chroma subsampling: as sharp to the eye as PNG, and far quicker to encode."""
        fleeting = sorted(self.fleeting(), key=Artist.get_zorder)
        legend = {
            label: handle
            for axes in self.figure.axes
            if axes.get_legend() is None
            for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        state = (self.figure.dpi, list(legend), self._axes_state())
        if state != self.drawn_for:
            self._draw_background(legend, fleeting)
            self.drawn_for = state
        self.agg.restore_region(self.background)
        for artist in fleeting:
            self.figure.draw_artist(artist)
        return _encode(_image(self.agg), "jpeg", quality=92, subsampling=0)

    def still(self, caption: str) -> bytes:
        """The last frame as a PNG with a caption, for readers with no kernel."""
        width = self.figure.get_figwidth()
        lines = [line for part in caption.splitlines() for line in textwrap.wrap(part, int(13 * width))]
        strip = Figure(figsize=(width, 0.2 * len(lines) + 0.1), dpi=self.figure.dpi)
        strip.text(0.01, 0.5, "\n".join(lines), va="center", size=10, color="0.3", parse_math=False)
        agg = FigureCanvasAgg(strip)
        agg.draw()
        both = Image.fromarray(np.vstack([self.agg.buffer_rgba(), agg.buffer_rgba()]))
        return _encode(both, "png", compress_level=3)

    def _axes_state(self) -> list[object]:
        return [
            (
                [axes.get_title(side) for side in ("left", "center", "right")],
                (axes.get_xlim(), axes.get_xlabel(), axes.get_xscale()),
                (axes.get_ylim(), axes.get_ylabel(), axes.get_yscale()),
                axes.get_visible(),
            )
            for axes in self.figure.axes
        ]

    def _draw_background(self, legend: dict[str, Artist], fleeting: list[Artist]) -> None:
        self.figure.legends.clear()
        if legend:
            columns = len(legend) if sum(len(label) + 7 for label in legend) < 105 else 3
            self.figure.legend(
                legend.values(), legend, loc="outside lower center", ncols=columns, frameon=False
            )
        for artist in fleeting:
            artist.set(visible=False, in_layout=False)
        self.agg.draw()
        self.background = self.agg.copy_from_bbox(self.figure.bbox)
        for artist in fleeting:
            artist.set_visible(True)


def _image(agg: FigureCanvasAgg) -> Image.Image:
    pixels = np.asarray(agg.buffer_rgba())
    return Image.frombuffer("RGBX", (pixels.shape[1], pixels.shape[0]), pixels, "raw", "RGBX", 0, 1)


def _encode(image: Image.Image, kind: str, **options: int) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()
