"""A table with intervals drawn between its columns of text.

Lengths are in font sizes, so a table fits any axes by the choice of that one size.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib import rcParams, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.transforms import offset_copy

from bayescourse import style
from bayescourse._checks import Floats
from bayescourse.trials.plots._axis import Symbol, draw_intervals
from bayescourse.trials.plots._text import LINE, Margins, Phrase, room

MAX_ROWS = 200
_LEGIBLE = 8  # points
_GAP = 0.7  # between columns
_PAD = 0.15  # above and below each row
_TICKS, _LABEL, _LEGEND = 2.0, 1.9, 1.8  # heights of what lies under the axis
_TIGHT: dict[str, Any] = {"borderpad": 0, "borderaxespad": 0, "handlelength": 1}
_enlarged: WeakKeyDictionary[Any, list[float]] = WeakKeyDictionary()


class Mark(NamedTuple):
    """An odds ratio and the ends of its interval, as they are to be drawn."""

    ratios: Floats
    symbol: Symbol
    area: float = 1 / 7  # in square font sizes


class Row(NamedTuple):
    """What a row could print, by key; what it draws; and any cautions about that."""

    phrases: dict[str, Phrase]
    marks: Sequence[Mark] = ()
    cautions: Sequence[Phrase] = ()


class Column(NamedTuple):
    """The keys of the phrases that are stacked in each cell, and a heading."""

    keys: Sequence[str]
    heading: Sequence[Phrase] = ()


class Layout(NamedTuple):
    """The columns on each side of the plot, and the least width of the plot."""

    left: Sequence[Column]
    plot: float
    right: Sequence[Column] = ()


class Table:
    """Rows in a layout, with what each side of 1 `favours` and some `notes` below."""

    def __init__(
        self,
        rows: Sequence[Row],
        layout: Layout,
        favours: Sequence[Phrase] = (),
        notes: Sequence[Phrase] = (),
    ) -> None:
        columns, self.before = [*layout.left, *layout.right], len(layout.left)
        self.columns: list[list[tuple[float, Phrase]]] = [[] for _ in columns]
        self.marks: list[tuple[float, Mark]] = []
        self.depth = 0.0
        self._add_row([column.heading for column in columns])
        self.depth += 2 * _PAD
        for phrases, marks, _ in rows:
            cells = [[phrases[k] for k in keys if k in phrases] for keys, _ in columns]
            self._add_row(cells, marks)
        self.depth += 2 * _PAD

        self.widths = [_GAP + max(p.width for _, p in each) for each in self.columns]
        # Either side of 1 may be short, and its "Favours" then reaches past the plot.
        reach = [side.width + _GAP for side in favours] or [1.5, 1.5]
        self.left = max(sum(self.widths[: self.before]), reach[0])
        self.right = max(sum(self.widths[self.before :]), reach[1])
        width = max(self.left + layout.plot + self.right, 30)

        notes = [*notes, *(caution for row in rows for caution in row.cautions)]
        self.notes = [note.wrapped(width - 1) for note in notes]
        self.favours = favours
        self.label_pad = max((side.height for side in favours), default=0)
        self.axis = _TICKS + self.label_pad + _LABEL
        symbols = {mark.symbol for _, mark in self.marks}
        self.has_legend = any(s.name and s.face != style.DATA for s in symbols)
        self.bottom = self.axis + _LEGEND * self.has_legend + _height(self.notes)
        self.size = np.array([width, self.depth + self.bottom])

    def font_size(self, ax: Axes) -> float:
        """Return the largest size, up to 11 points, at which the table fits `ax`."""
        return min(*room(style.axes(ax)) / self.size, 11)

    def draw(self, ax: Axes | None) -> Axes:
        """Draw all but the axis of odds ratios, on `ax` or on new axes."""
        if ax is None:
            size = 9.0
            ax = style.axes(size=(self.size + 1) * size / 72)
            ax.set(position=(0, 0, 1, 1), in_layout=True)  # where the layout starts
        else:
            _enlarge(style.axes(ax), _LEGIBLE * self.size)
            size = self.font_size(ax)
        ax.set_ylim(self.depth, 0)
        ax.spines[["left", "top", "right"]].set_visible(False)
        self._draw_columns(ax, size)
        self._draw_marks(ax, size)
        self._draw_footer(ax, size)
        margins = size * self.left, size * self.right, size * self.bottom
        ax.set_axes_locator(Margins(ax, ax.texts[-1], *margins))
        return ax

    def _add_row(
        self, cells: Sequence[Sequence[Phrase]], marks: Sequence[Mark] = ()
    ) -> None:
        """Centre some cells and marks below the last row. A bold row stands apart."""
        if not any(cells):
            return
        if any(self.columns) and cells[0][0].weight == "bold":
            self.depth += 0.6
        height = max(*map(_height, cells), 0.75 * len(marks))
        middle = self.depth + _PAD + height / 2
        self.depth += height + 2 * _PAD
        for column, cell in zip(self.columns, cells, strict=True):
            top = middle - _height(cell) / 2
            for phrase in cell:
                column.append((top + phrase.height / 2, phrase))
                top += phrase.height
        apart = min(height / 2, LINE)  # of a trial's two marks
        for i, mark in enumerate(marks):
            if not np.isnan(mark.ratios[0]):
                self.marks.append((middle + apart * (i - (len(marks) - 1) / 2), mark))

    def _draw_columns(self, ax: Axes, size: float) -> None:
        places, labels = zip(*self.columns[0], strict=True)
        texts = [label.text for label in labels]
        ax.set_yticks(places, texts, ha="left", va="center", parse_math=False)
        ax.tick_params(axis="y", length=0, pad=size * self.left, labelsize=size)
        for tick, label in zip(ax.get_yticklabels(), labels, strict=True):
            tick.set(color=label.colour, weight=label.weight)
        edges = np.cumsum(self.widths) - sum(self.widths[: self.before])
        where, look = ("axes fraction", "data"), {"ha": "right", "va": "center"}
        for i, column in enumerate(self.columns[1:], 1):
            side, shift = (0, edges[i] - _GAP) if i < self.before else (1, edges[i])
            for y, phrase in column:
                phrase.write(ax, (side, y), where, (shift, 0), size=size, **look)

    def _draw_marks(self, ax: Axes, size: float) -> None:
        for symbol in sorted({mark.symbol for _, mark in self.marks}):
            alike = [(y, *mark) for y, mark in self.marks if mark.symbol == symbol]
            y, ratios, _, areas = zip(*alike, strict=True)
            draw_intervals(ax, y, np.array(ratios), size**2 * np.array(areas), symbol)

    def _draw_footer(self, ax: Axes, size: float) -> None:
        ax.tick_params(axis="x", labelsize=size, length=size / 3, pad=size / 3)
        ax.set_xlabel("", size=size, labelpad=size * (self.label_pad + 0.3))
        at_one, sides = ("data", "axes fraction"), [(-_GAP, "right"), (_GAP, "left")]
        for phrase, (gap, ha) in zip(self.favours, sides, strict=False):
            phrase.write(ax, (1, 0), at_one, (gap, -_TICKS), size=size, ha=ha, va="top")
        for i, note in enumerate(self.notes):
            corner = -self.left, _height(self.notes[i:]) - self.bottom
            note.write(ax, (0, 0), "axes fraction", corner, size=size, va="top")
        if self.has_legend:
            legend = ax.legend(loc="upper left", ncols=3, fontsize=size, **_TIGHT)
            figure: Any = ax.figure.figure
            corner = -size * self.left, -size * self.axis
            shifted = offset_copy(ax.transAxes, figure, *corner, units="points")
            legend.set_bbox_to_anchor((0, 0), shifted)


def check_size(rows: int) -> None:
    """Refuse a table that no page could hold."""
    if not 1 <= rows <= MAX_ROWS:
        raise ValueError(
            f"The plot would have {rows:,} rows; it can have 1 to {MAX_ROWS}. "
            "Plot fewer, or use bc.plot_funnel, which takes any number of trials."
        )


def _height(phrases: Sequence[Phrase]) -> float:
    return sum(phrase.height for phrase in phrases)


def _enlarge(ax: Axes, points: Floats) -> None:
    """Enlarge a figure until `ax` has this size, unless the user chose the figure's."""
    figure: Any = ax.figure.figure
    inches = figure.get_size_inches()
    defaults = [list(rc["figure.figsize"]) for rc in (rcParams, rcParamsDefault)]
    if list(inches) in [*defaults, _enlarged.get(figure)]:
        figure.set_size_inches(inches * np.maximum(1, points / room(ax)))
        _enlarged[figure] = list(figure.get_size_inches())
