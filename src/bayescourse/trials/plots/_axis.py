"""The log axis of odds ratios, and the points and intervals drawn along it."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.ticker import Locator, NullLocator
from numpy.typing import ArrayLike

from bayescourse import style
from bayescourse._checks import Floats

_DECADES = 10.0 ** np.arange(-6, 7)
_TICKS = (  # from the finest to the coarsest
    *(np.arange(1, 2 * parts + 1) / parts for parts in (20, 10, 5)),
    np.array([0.25, 0.35, 0.5, 0.7, 1, 1.5, 2, 3, 4]),
    *(np.outer(_DECADES, digits).ravel() for digits in ([1, 2, 5], [1, 3])),
    _DECADES,
    np.array([0.1, 1, 10]),
    *(_DECADES[::step] for step in (2, 3, 6)),
)


class Symbol(NamedTuple):
    """How one kind of estimate is drawn, and its name in the legend."""

    name: str
    colour: str
    face: str
    marker: str = "o"


def odds_ratio_axis(
    ax: Axes, ratios: ArrayLike, shown: ArrayLike = (), *, along: str = "x"
) -> None:
    """Make a log axis of odds ratios, with a line at 1.

    It covers all of `shown`, and `ratios` as far as 1/1000 and 1000.
    """
    reach = np.append(np.clip(np.append(ratios, 1), 1e-3, 1e3), shown)
    low, high = np.nanmin(reach), np.nanmax(reach)
    margin = max((high / low) ** (0.05 if along == "x" else 0.1), 1.02)  # y has bubbles
    ax.set(**{f"{along}scale": "log", f"{along}lim": (low / margin, high * margin)})
    axis, line = (ax.xaxis, ax.axvline) if along == "x" else (ax.yaxis, ax.axhline)
    axis.set_label_text("Odds ratio (log scale)")
    axis.set(major_locator=_RoundRatios(), minor_locator=NullLocator())
    axis.set_major_formatter("{x:g}")
    line(1, color=style.REFERENCE, linewidth=0.8, zorder=0)


def draw_points(ax: Axes, x: Any, y: Any, area: Any, symbol: Symbol) -> None:
    """Draw a symbol at each point, with an area in square points."""
    name, colour, face, marker = symbol
    ax.scatter(x, y, area, face, marker=marker, ec=colour, lw=1, label=name, zorder=3)


def draw_intervals(ax: Axes, y: Any, ratios: Floats, area: Any, symbol: Symbol) -> None:
    """Draw rows of (estimate, low, high), with arrows where they leave the axis."""
    middle, low, high = ratios.T
    ax.hlines(y, low, high, color=symbol.colour, linewidth=1.1)
    draw_points(ax, middle, y, area, symbol)
    ax.add_artist(_Arrows(low, y, "<", symbol.colour))
    ax.add_artist(_Arrows(high, y, ">", symbol.colour))


class _RoundRatios(Locator):
    """The finest round ticks that are spread along the axis and do not touch.

    matplotlib's LogLocator gives too few over the short ranges that are usual here.
    """

    def __call__(self) -> Any:
        axis: Any = self.axis
        low, high = sorted(axis.get_view_interval())
        digits = 4.7 * (axis.get_tick_space() + 0.5)  # how many would fill the axis
        fitting = []
        for ticks in _TICKS:
            ticks = ticks[(low <= ticks) & (ticks <= high)]
            gaps = np.diff(np.log([low, *ticks, high])) / np.log(high / low)
            widths = np.array([len(f"{tick:g}") + 0.5 for tick in ticks]) / digits
            if len(ticks) <= 7 and (gaps[1:-1] > (widths[1:] + widths[:-1]) / 2).all():
                if gaps.max() < 0.35:
                    return ticks
                fitting.append(ticks)
        return max(fitting, key=len, default=[1.0])


class _Arrows(Line2D):
    """Arrowheads for the ends that pass one limit, wherever that is when drawn."""

    def __init__(self, ends: Floats, y: ArrayLike, marker: str, colour: str) -> None:
        super().__init__([], [], ls="", marker=marker, ms=4, c=colour, clip_on=False)
        self.ends, self.rows = ends, np.asarray(y)
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        ax: Any = self.axes
        left, right = ax.get_xlim()
        if self.get_marker() == "<":
            edge, cut_off = left, self.ends < left
        else:
            edge, cut_off = right, self.ends > right
        self.set_data(np.full(cut_off.sum(), edge), self.rows[cut_off])
        super().draw(renderer)
