"""Read a class's counts from a file or a DataFrame."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from bayescourse._checks import Floats
from bayescourse._reading import cells, totals
from bayescourse._reading.numbers import numbers
from bayescourse._reading.source import Source, load
from bayescourse._reading.table import IF_RIGHT, Table

_COUNTS, _OF_SWEETS = "count counts", "of all in the your bag total sweets skittles"
_BAGS, _NUMBER = "bag pack packet pak", "your number no nr id name"
_STUDENTS = "student name initials"
_GROUPS = "group team variety flavour flavor colour color kind type batch class round"
_PLACES = "id no index row plot site sample quadrat day week year date notes comments"
_EXPOSURES = "exposure offset effort population area size length volume"
_TIMES = "time duration minutes hours days years"


def read_counts(
    source: Source,
    column: str | None = None,
    by: str | None = None,
    *,
    exposure: str | Literal[False] | None = None,
    skip_rows: Iterable[int] = (),
    check_rows: bool = True,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Any:
    """Read counts, one to a row.

    Parameters
    ----------
    source
        A DataFrame, or the path of a text file or a workbook.
    column
        The header of the counts. It is not needed if they are headed ``count``, or
        are the only numbers apart from bag numbers and the like.
    by
        The header of a group or variety column to split the counts by.
    exposure
        The header of the area or time behind each count, or False to ignore one.
    skip_rows, check_rows, sheet, encoding
        As in `read_trials`.

    Returns
    -------
    An array of integers or, with `exposure`, the pair ``counts, exposure``. With
    `by`, a dict of these, keyed by each group's text.
    """
    familiar = [_COUNTS, _BAGS, _STUDENTS, "sweets skittles", column or "", by or ""]
    table = load(source, familiar, encoding, sheet, skip_rows)
    group = [] if by is None else [table.one(by, "by=")]
    sizes = [table.one(exposure, "exposure=")] if exposure else []
    if column is None:
        header = _count_column(table, group + sizes)
    else:
        header = table.one(column, "column=")
    if exposure is None:
        _refuse_exposures(table, [header, *group])
    labels = table.headed(_BAGS, _NUMBER) + table.headed(_STUDENTS, _NUMBER)
    table.label = next((h for h in labels if h != header and any(table[h])), "")
    table.require([header, *sizes, *group])
    counts = numbers(table, header, whole=True).astype(np.int64)
    if check_rows:
        _refuse_totals(table, header, counts)
        _refuse_repeats(table, header, group)
    amounts = numbers(table, sizes[0]) if sizes else None

    def part(rows: Any) -> Any:
        return counts[rows] if amounts is None else (counts[rows], amounts[rows])

    if not group:
        return part(slice(None))
    rows = table.text.groupby(group[0]).indices
    return {name: part(rows[name]) for name in dict.fromkeys(table.groups(group[0]))}


def _is_exposure(table: Table, header: str) -> bool:
    named = cells.mentions(header, f"{_EXPOSURES} {_TIMES}")
    return named and cells.has_figure(table[header]) and table.values(header) != ["1"]


def _refuse_exposures(table: Table, taken: list[str]) -> None:
    if found := [h for h in table.headers if h not in taken and _is_exposure(table, h)]:
        raise ValueError(
            f"The column {found[0]!r} looks like each count's exposure, which the "
            "counts alone leave out. Write counts, exposure = bc.read_counts(..., "
            f"exposure={found[0]!r}), then prior.update(counts, exposure=exposure). "
            "To ignore it, pass exposure=False."
        )


def _count_column(table: Table, taken: list[str]) -> str:
    labels = table.headed(f"{_BAGS} {_STUDENTS} {_GROUPS} {_PLACES}", _NUMBER)
    others = [header for header in table.headers if header not in labels + taken]
    _refuse_tally(table, has_labels=labels != table.headed(_GROUPS, _NUMBER))
    numeric = [header for header in others if _may_hold_counts(header, table[header])]
    found = (
        table.headed(_COUNTS)
        or table.headed(_COUNTS, _OF_SWEETS)
        or [header for header in numeric if not _is_exposure(table, header)]
        or numeric
    )
    if len(found) != 1 or not any(table[found[0]]) or cells.has_figure(found):
        raise ValueError(
            f"Cannot tell which of the columns {table.headers} holds the counts, one "
            f"to a row. Name it, as in column={(found or table.headers)[-1]!r}."
        )
    return found[0]


def _may_hold_counts(header: str, column: list[str]) -> bool:
    """Rule out text and row numbers. An empty column may be counts not yet made."""
    numbering = cells.is_numbering(column) and len(column) > 2
    empty = not any(column) and not header.startswith("#")
    return empty or (cells.has_figure(column) and not numbering)


def _refuse_tally(table: Table, has_labels: bool) -> None:
    """Refuse frequencies, and counts that stand beside the values that they count."""
    found = table.headed("frequency freq tally bags", "number no of how many")
    for left, right in [] if has_labels else pairwise(table.headers):
        if cells.says(right, f"{_COUNTS} n") and _lists_values(table, left):
            found.append(right)
        elif cells.says(left, f"{_COUNTS} n") and _lists_values(table, right):
            in_order = table[right] == sorted(table[right], key=lambda c: (len(c), c))
            found += [left] if in_order else []
    if found:
        raise ValueError(
            f"The table looks like a tally, with {found[0]!r} saying how often each "
            "value occurred. Give each bag its own row or, if each has one, name the "
            f"counts in column=: {table.headers}."
        )


def _lists_values(table: Table, header: str) -> bool:
    """Say whether a column has different whole numbers that do not number its rows."""
    column = [cell.removesuffix("+") for cell in table[header]]
    distinct = all(map(str.isdigit, column)) and len(set(column)) == len(column) > 1
    from_one = cells.is_numbering(column) and column[0] == "1"
    numbering = header[0] == "#" or (from_one and header[-1] != "s")
    return distinct and not numbering and not _is_exposure(table, header)


def _refuse_totals(table: Table, header: str, counts: Floats) -> None:
    """Counts add up by chance, so a total also needs a telling name or place."""
    names, labels = table.names(), table.labels()
    parts = totals.rows_summed(counts[:, None])
    found = totals.named(names, f"{totals.TOTALS} {totals.AVERAGES}")
    found |= totals.hinted(names, labels) & (parts > 1)
    for end in 0, -1:
        sums_the_rest = parts[end] == len(counts) - 1 > 2 and not labels[end].isdigit()
        found[end] |= sums_the_rest and counts[end] >= totals.SMALLEST
    table.refuse(found, totals.SUSPECT, IF_RIGHT)
    if header.startswith("#") and counts[0] > 1000 + max(counts[1:], default=np.inf):
        problem = "it is far above the counts below it, so it may be a title"
        table.refuse(counts == counts[0], problem, "Add a header if it is a count")


def _refuse_repeats(table: Table, header: str, group: list[str]) -> None:
    """Each group may number its own bags, and a student may count several."""
    if not table.label:
        return
    columns = [table.label, *group, *table.headed(_GROUPS, _NUMBER)]
    if not cells.mentions(table.label, _BAGS):
        if 2 * len(table.values(table.label)) <= len(table.text):
            return
        columns.append(header)
    problem = f"it is counted twice, with the same {' and '.join(columns)}"
    table.refuse_repeats(
        [map(str.casefold, table[h]) for h in columns], problem, IF_RIGHT
    )
