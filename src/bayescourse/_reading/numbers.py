"""Read a column of numbers, where 1,234 and 1.234 depend on the rest of the table."""

from itertools import filterfalse
from typing import Any

import numpy as np

from bayescourse._checks import MAX_COUNT
from bayescourse._reading import cells
from bayescourse._reading.table import Table


def numbers(table: Table, header: str, *, whole: bool = False, low: float = 0) -> Any:
    """Return a column of numbers, NaN where missing. `whole` asks for counts."""
    found = {cell: cells.as_number(cell) for cell in table.values(header)}
    unclear = set(filter(cells.TWO_READINGS.fullmatch, found))
    thousands, decimals = _marks(table, header, whole) if unclear else ("", "")
    for cell, value in found.items():
        problem = ""
        if cell in unclear and cell[-4] == thousands:
            value = found[cell] = float(cell.replace(thousands, ""))
        if cell in unclear and cell[-4] not in (thousands, decimals):
            problem = "it may be thousands or decimals, unlike 1234 or 1.2"
        elif value is None or not low <= value <= MAX_COUNT or (whole and value % 1):
            problem = f"it must be a {'whole ' * whole}number from 0 to {MAX_COUNT:,}"
        if problem and not cells.is_missing(cell):
            problem = f"{header!r} is {cell[:40]!r}; {problem}"
            table.refuse(table.text[header] == cell, problem, "Correct it")
    return np.array([found[cell] for cell in table[header]], dtype=float)


def _marks(table: Table, header: str, whole: bool) -> tuple[str, str]:
    """Return the marks that must mean thousands and decimals, or "" if in doubt."""
    every_cell = set(table.text.to_numpy().flat)
    clear = filterfalse(cells.TWO_READINGS.fullmatch, every_cell)
    seen = {n[1] for n in map(cells.DECIMAL.fullmatch, clear) if n and n[1]}
    decimals = seen | {",": {"."}, ";": {","}}.get(table.separator, set())
    thousands = "." if "," in decimals else ","
    # 14,000 above 18,000 may be a column shown with three decimal places.
    grouped = whole and not all(c[-4:] in (",000", ".000") for c in table[header])
    if thousands in seen or not (grouped or thousands == table.separator):
        thousands = ""
    return thousands, decimals.pop() if len(decimals) == 1 and not whole else ""
