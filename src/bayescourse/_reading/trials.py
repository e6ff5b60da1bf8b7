"""Read a table of trials from a file or a DataFrame."""

import math
import re
import warnings
from collections.abc import Iterable, Mapping
from itertools import compress
from typing import Any

import numpy as np

from bayescourse import _checks
from bayescourse._checks import Floats
from bayescourse._reading import arms, cells, totals
from bayescourse._reading.numbers import numbers
from bayescourse._reading.source import Source, as_dict, as_list, load
from bayescourse._reading.table import IF_RIGHT, Table
from bayescourse.trials.table import Trials

_NAMES = "trial study studlab slab", "author authors", "name label id publication"
_NUMBER = "name number no id"
_FOR_THE_TOTAL = "SUBGROUP_AND_OVERALL", "OVERALL_ONLY"


def read_trials(
    source: Source,
    *,
    columns: Mapping[str, str] | None = None,
    control: str | None = None,
    where: Mapping[str, object] | None = None,
    skip_rows: Iterable[int] = (),
    check_rows: bool = True,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Trials:
    """Read two-arm trials, with a row for each trial or for each arm.

    Parameters
    ----------
    source
        A DataFrame, or the path of a text file or a workbook.
    columns
        Your headers, where their words do not settle it, for ``trial`` and either
        ``rit``, ``nit``, ``ric`` and ``nic`` or ``arm``, ``events`` and ``total``.
    control
        The control arm's name, unless it is "control", "placebo" or the like.
    where
        The rows to read, as a value or a list of values for some columns, such as
        ``{"Outcome": "Death"}``.
    skip_rows
        Rows to leave out, numbered from 1 as in a spreadsheet and in the errors.
    check_rows
        Whether to refuse rows that look like totals or seem to count someone twice.
    sheet
        The name of the sheet, if a workbook has several with numbers on them.
    encoding
        The encoding of a text file, unless it is UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    Trials
        Its ``treatment`` and ``control`` say what was taken for each arm, and its
        ``extra`` holds the other columns.
    """
    columns, where = as_dict("columns", columns), as_dict("where", where)
    familiar = [arms.FAMILIAR, *_NAMES, *columns.values()]
    table = load(source, familiar, encoding, sheet, skip_rows)
    layouts = arms.find_layouts(table, columns, control)
    headers = next(iter(layouts.values()))
    chosen = _keep(table, where)
    labels = _labels(table, columns.get("trial"), headers)
    _refuse_stacked_outcomes(table, chosen)
    counts = arms.read_arms(table, layouts)
    _refuse_continuous_outcomes(table, counts)
    treatment, control_name = "/".join(headers[:2]), "/".join(headers[2:])
    if len(headers) == 3:
        pairs = arms.pair_arms(table, headers[0], labels, control)
        names = table.text[headers[0]]
        treatment, control_name = (", ".join(names.iloc[p].unique()) for p in pairs)
        counts = np.hstack([counts[rows] for rows in pairs])
        table.text, labels = table.text.iloc[pairs[0]], [labels[i] for i in pairs[0]]
    _refuse_repeats_in_subgroups(table, labels, chosen)
    if check_rows:
        _refuse_totals(table, labels, counts)
        _refuse_shared_arms(table, labels, counts)
    rows = zip(labels, table.text.index, strict=True)
    filled = [label or f"row {row}" for label, row in rows] if any(labels) else None
    others = [h for h in table.headers if h not in [*headers, table.label]]
    named = [header for header in others if not re.fullmatch(r"#\d+", header)]
    extra = {header: _extra(table, header) for header in named if any(table[header])}
    rit, nit, ric, nic = counts.T
    return Trials(rit, nit, ric, nic, filled, treatment, control_name, extra)


def _keep(table: Table, where: Mapping[str, object]) -> dict[str, list[str]]:
    """Keep the rows that have the given values. Return these by their headers."""
    chosen = {}
    for name, values in where.items():
        header = table.one(name, "where=")
        chosen[header] = [cells.as_text(value) for value in as_list(values)]
        for value in chosen[header] or [""]:
            _checks.choice(f"where[{name!r}]", value, table.values(header))
        table.text = table.text[table.text[header].isin(chosen[header])]
    return chosen


def _labels(table: Table, chosen: str | None, taken: list[str]) -> list[str]:
    """Return the trials' names, which are empty where there is none."""
    if chosen is not None:
        table.label = table.one(chosen, "columns=")
        return table[table.label]
    allowed = f"{_NUMBER} first or"
    usual = table.find("study or subgroup")
    usual += [header for words in _NAMES for header in table.headed(words, allowed)]
    others = [header for header in table.headers[:2] if header not in taken]
    worded = [h for h in usual or others if any(map(cells.is_text, table[h]))]
    table.label = next(iter(worded + usual), "")
    if cells.mentions(table.label, "author authors") and (year := table.find("year")):
        pairs = zip(table[table.label], table[year[0]], strict=True)
        return [a if year in a or not a else f"{a} {year}" for a, year in pairs]
    return table.labels()


def _extra(table: Table, header: str) -> Any:
    """Return a column as numbers if it has some and nothing else, or else as text."""
    try:
        values = numbers(table, header, low=-math.inf)
    except ValueError:
        return np.array(table[header], dtype=object)
    return values.astype(np.int64) if all(map(float.is_integer, values)) else values


def _refuse_stacked_outcomes(table: Table, chosen: dict[str, Any]) -> None:
    words = "outcome outcomes endpoint comparison analysis"
    found = table.headed(words, f"{_NUMBER} group measure")
    varying = [h for h in found if h not in chosen and len(table.values(h)) > 1]
    if varying:
        outcomes = table.text[varying].drop_duplicates().head(30).iterrows()
        ways = (f"\n  from row {n}: where={chosen | dict(row)}" for n, row in outcomes)
        raise ValueError(
            "The table stacks several outcomes, which are not one meta-analysis. "
            "Choose one, or give where= a list of the values that belong together."
            + "".join(ways)
        )


def _refuse_continuous_outcomes(table: Table, counts: Floats) -> None:
    for spread in table.headed("sd", "experimental treatment e i 1"):
        has_spread = [bool(cells.as_number(cell)) for cell in table[spread]]
        problem = f"it has {spread!r} and no events, so its outcome is continuous"
        no_events = counts[:, ::2].sum(axis=1) == 0
        table.refuse(no_events & has_spread, problem, "Choose a yes-or-no outcome")


def _refuse_repeats_in_subgroups(
    table: Table, labels: list[str], chosen: dict[str, Any]
) -> None:
    # A Cochrane export says which of its rows count towards the review's own total.
    for header in table.headed("applicability"):
        overall = [value for value in table.values(header) if value in _FOR_THE_TOTAL]
        if overall and not chosen.keys() & {header, *table.headed("subgroup")}:
            fix = f"For the review's total, pass where={chosen | {header: overall}}"
            problem = "it is for a subgroup only, so its patients may count twice"
            table.refuse(table.text[header] == "SUBGROUP_ONLY", problem, fix)
    words = "subgroup time timepoint follow followup visit"
    for header in table.headed(words, f"{_NUMBER} point up"):
        groups, names = table.text[header], np.array(labels)
        moved = (groups != groups.groupby(names).transform("first")) & (names != "")
        problem = f"it is in more than one {header!r}, so its patients may count twice"
        fix = (
            f"Choose one, as in where={chosen | {header: groups.iloc[0]}}, or any that "
            f"share no patients, as in where={chosen | {header: table.values(header)}}"
        )
        table.refuse(moved & (header not in chosen), problem, fix)


def _refuse_totals(table: Table, labels: list[str], counts: Floats) -> None:
    names = table.names()
    words = f"{totals.TOTALS} all mean average median model effect effects"
    found = totals.named(names, words, "fixed common random fe re")
    # Trials have acronyms such as TOTAL, so in capitals the counts must be close too.
    rest = counts.sum(axis=0) - counts
    close = (abs(counts - rest) <= rest / 4).all(axis=1) & (len(counts) > 2)
    found &= close | [not name.isupper() for name in names]
    if table.find("Outcome Number"):  # RevMan 5 tests the effect in pooled rows alone
        for header in table.find("P(Z)"):
            found |= [cell != "" for cell in table[header]]
    hinted = totals.hinted(names, labels)
    large = counts.sum(axis=1) >= totals.SMALLEST
    parts = totals.rows_summed(counts)
    found |= (hinted & (parts > 0)) | (large & (parts > (2 if any(labels) else 1)))
    found |= hinted & (2 * counts == counts[~found].sum(axis=0)).all(axis=1)
    table.refuse(found, totals.SUSPECT, IF_RIGHT)
    for row in compress(table.text.index, large & (parts == 2)):
        warnings.warn(
            f"Row {row} is the sum of two other rows, and was kept. If it is a total, "
            "leave it out with skip_rows=. If not, check_rows=False silences this.",
            stacklevel=3,
        )


def _refuse_shared_arms(table: Table, labels: list[str], counts: Floats) -> None:
    """Unrelated trials may share an arm's counts by chance; rows of one trial not."""
    studies = list(map(_study, labels))
    years = [table[header] for header in table.find("year")]
    for arm, other, i in ("control", "treatment", 2), ("treatment", "control", 0):
        columns = [studies, *years, *counts.T[i : i + 2].tolist()]
        fix = (
            f"Make one row of them: add up the {other} arms, and give the {arm} arm "
            "once. If they are different patients, pass check_rows=False"
        )
        table.refuse_repeats(columns, f"it repeats the same trial's {arm} arm", fix)


def _study(label: str) -> str:
    """Return the part of a name that says which trial: "smith 1990" or "smith"."""
    doses = r"\b(low|medium|high|dose|[\d.]+ ?[mµ]?g)\b\W*"
    name = re.sub(doses, "", label.casefold()) or label
    up_to_a_number = re.match(r"\D*\d[\d./-]*", name)
    first_word = re.match(r"((trial|study|site|centre|center|van|de)\W+)?\w*", name)
    return (up_to_a_number or first_word or [""])[0]
