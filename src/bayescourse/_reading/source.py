"""Make a table of a file or a DataFrame."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from statistics import mode
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from bayescourse import _checks
from bayescourse._reading import cells
from bayescourse._reading.files import MAX_ROWS, Sheet, check_size, read_sheet
from bayescourse._reading.header import Rows, split_header
from bayescourse._reading.table import Table

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame


def load(
    source: Source,
    familiar: Iterable[object],
    encoding: str | None,
    sheet: str | None,
    skip_rows: Iterable[int],
) -> Table:
    """Return the rows below the header, which is known by its `familiar` words."""
    skipped = {_checks.whole("A row to skip", n) for n in as_list(skip_rows)}
    if isinstance(source, pd.DataFrame | pd.Series):
        names, file = _from_frame(pd.DataFrame(source))
        rows = _numbered(file, skipped)
    else:
        _checks.instance("source", source, str | os.PathLike, "a path or a DataFrame")
        file = read_sheet(source, encoding=encoding, sheet=sheet, padded=True)
        words = " ".join(cells.words(" ".join(map(str, familiar))))
        names, rows = split_header(_numbered(file, skipped), words, file)
    # An empty cell in a lone column is a missing value, not an empty row.
    rows = {n: row for n, row in rows.items() if any(row) or len(names) == 1}
    if not rows:
        raise ValueError("The table is empty; it needs a header and rows below it.")
    width = max(len(names), *map(len, rows.values()))
    check_size(width * len(rows), 20 * 10**6, "cells")
    headers = _told_apart(names + [""] * (width - len(names)))
    padded = [row + [""] * (width - len(row)) for row in rows.values()]
    text = pd.DataFrame(padded, pd.Index(list(rows), name="row"), headers, dtype=object)
    table = Table(text, file.separator, skipped)
    if file.separator:
        _refuse_slid_cells(table, list(rows.values()), len(names))
    return table


def as_dict(name: str, value: Any) -> dict[str, Any]:
    """Return an optional mapping as a dict."""
    _checks.instance(name, value, Mapping | None, "a dict")
    return dict(value or {})


def as_list(value: Any) -> list[Any]:
    """Return several values, or a single one, as a list."""
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return list(value) if several else [value]


def _from_frame(frame: pd.DataFrame) -> tuple[list[str], Sheet]:
    check_size(len(frame), MAX_ROWS, "rows")
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    names = [" ".join(map(cells.as_text, as_list(name))).strip() for name in frame]
    values = frame.astype(object).where(frame.notna(), None).to_numpy()
    return names, Sheet([list(map(cells.as_text, row)) for row in values])


def _numbered(file: Sheet, skipped: set[int]) -> Rows:
    rows = {
        number: list(map(cells.as_text, row))
        for number, row in enumerate(file.rows, 1)
        if number not in skipped and (any(row) or row == [""])
    }
    check_size(len(rows), MAX_ROWS, "rows")
    return rows


def _told_apart(names: list[str]) -> list[str]:
    """Give unnamed and repeated headers their place, so that each can be asked for."""
    copies = Counter(map(cells.key, names))
    headers = [
        name if name and copies[cells.key(name)] == 1 else f"{name} #{place}".strip()
        for place, name in enumerate(names, 1)
    ]
    if len(set(headers)) < len(headers):
        raise ValueError(f"Give these columns different names: {headers}.")
    return headers


def _refuse_slid_cells(table: Table, rows: list[list[str]], width: int) -> None:
    """Refuse rows of a text file whose cells may have slid into other columns."""
    usual = mode(map(len, rows))
    numeric = [cells.has_figure(table.values(header)) for header in table.headers]

    def has_slid(row: list[str]) -> bool:
        if len(row) >= width:
            return any(row[width:]) or len(row) > max(width, usual)
        # Notes may be left off the end of a row, but numbers may not.
        lacks_numbers = any(numeric[len(row) : width]) and row[-1] != ""
        return lacks_numbers or " " in table.separator

    slid = [has_slid(row) and cells.has_figure(row) for row in rows]
    problem = f"it has {len(rows[np.argmax(slid)])} cells and the header has {width}"
    fix = "Give each column one cell, with double quotes around any that contains "
    table.refuse(slid, problem, fix + repr(table.separator[0]))
