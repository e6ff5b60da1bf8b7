"""How results look in a terminal and in a notebook."""

import html
import textwrap
from collections.abc import Iterable

import pandas as pd

from bayescourse.trials.distributions import Distribution


class WideFrame(pd.DataFrame):
    """A DataFrame that prints all its columns, and then any ``attrs["notes"]``."""

    def __repr__(self) -> str:
        table = self.to_string(max_rows=200, float_format=self._figure)
        return "\n".join([table, *map(report, self.attrs.get("notes", ()))])

    def _repr_html_(self) -> str:
        table = self.to_html(max_rows=200, float_format=self._figure, notebook=True)
        notes = "<br>".join(map(html.escape, self.attrs.get("notes", ())))
        # These classes stop Jupyter from reading a label's $ signs as mathematics.
        classes = "tex2jax_ignore mathjax_ignore"
        return f'<div class="{classes}">{table}<small>{notes}</small></div>'

    @staticmethod
    def _figure(value: float) -> str:
        return f"{value:.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:#.4g}"


def summary_table(rows: Iterable[tuple[str, Distribution]]) -> pd.DataFrame:
    """Return the table that every result's ``summary`` starts from."""
    cells = {
        name: [found.mean, found.sd, *found.quantile([0.025, 0.5, 0.975])]
        for name, found in rows
    }
    index = pd.Index(list(cells), name="parameter")
    columns = ["mean", "sd", "q2.5", "q50", "q97.5"]
    return WideFrame(list(cells.values()), index, columns)


def report(*lines: str) -> str:
    """Join lines for printing, wrapping the long ones."""
    return "\n".join(textwrap.fill(line, 88, subsequent_indent="  ") for line in lines)
