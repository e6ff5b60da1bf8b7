"""Check a Delphi panel's table, so that each person counts exactly once."""

from typing import Any

import numpy as np
import pandas as pd

from bayescourse import _checks
from bayescourse._reading import cells
from bayescourse._reading.guesses import meaning, refuse_second_guesses
from bayescourse._reading.table import Table
from bayescourse.counts.gamma import Gamma

DEFAULTS: dict[str, Any] = {"group": "all", "round": 1, "low": np.nan, "high": np.nan}


def as_panel(guesses: pd.DataFrame) -> pd.DataFrame:
    """Return the table with every column that `Delphi` needs, and its rows checked."""
    wanted = "a DataFrame with a column named 'guess', as bc.read_guesses returns"
    _checks.instance("guesses", guesses, pd.DataFrame, wanted)
    if "guess" not in guesses or guesses.empty:
        found = "no rows" if guesses.empty else f"the columns {list(guesses)}"
        raise ValueError(f"guesses has {found}; it must be {wanted}.")
    for header in map(str, guesses):
        if (name := meaning(header)) in ("round", "group") and name not in guesses:
            raise ValueError(
                f"The column {header!r} would be ignored. Rename it {name!r}, "
                "or pass the table through bc.read_guesses."
            )
    panel = guesses.assign(**{k: v for k, v in DEFAULTS.items() if k not in guesses})
    table = students(panel)
    for position, row in enumerate(panel.to_dict("records")):
        try:
            _check_row(row)
        except ValueError as error:
            faulty = np.arange(len(panel)) == position
            table.refuse(faulty, str(error).removesuffix("."), "Correct it")
    if "group" in guesses:
        table.text["group"] = panel["group"].astype(str)
        table.groups("group")  # refuses a second spelling
    refuse_second_guesses(table, guesses)
    return panel


def last_rounds(panel: pd.DataFrame) -> pd.DataFrame:
    """Return each group's last round, unless a slip of the pen seems to decide it."""
    table, rounds, groups = students(panel), panel["round"], panel["group"]
    last = rounds == rounds.groupby(groups).transform("max")
    size = panel.groupby(["group", "round"])["guess"].transform("size")
    largest = size.groupby(groups).transform("max")
    loses_people = last.groupby(groups).transform("sum") < largest
    table.refuse(
        loses_people & (size <= largest / 2),
        "its round has no more than half of the group, so people would be left out",
        "Correct the round, or choose one, as in round=2",
    )
    # Students in different groups may share initials, but then they share a round.
    who = table.text["student"].map(cells.plain)
    shared = (who == "") | panel[["round"]].assign(who=who).duplicated()
    table.refuse(
        last & (last.groupby(who).transform("sum") > 1) & ~who.isin(who[shared]),
        "this student is in the last round of two groups, and would count twice",
        "Correct the group or, if they are two people, tell their names apart",
    )
    return panel[last]


def students(panel: pd.DataFrame) -> Table:
    """Return who made each guess, if the panel says, as a table that refuses rows."""
    headers = [header for header in panel if meaning(str(header)) == "student"]
    names = panel.get("student", panel[headers[-1]] if headers else None)
    text = pd.DataFrame({"student": names}, panel.index, dtype="string").fillna("")
    return Table(text, label="student")


def _check_row(row: dict) -> None:
    _checks.positive("guess", row["guess"])
    _checks.whole("round", row["round"])
    if pd.isna(row["group"]):
        raise ValueError("group is missing; every row needs one, if any has.")
    if pd.notna(row["low"]) or pd.notna(row["high"]):
        Gamma.from_guess(row["guess"], row["low"], row["high"])
