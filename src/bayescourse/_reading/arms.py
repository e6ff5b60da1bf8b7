"""Tell from a table's headers which counts belong to which arm of each trial."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from bayescourse import _checks
from bayescourse._checks import Floats
from bayescourse._reading import cells
from bayescourse._reading.numbers import numbers
from bayescourse._reading.table import Table
from bayescourse.trials.table import COUNT_COLUMNS

# Other programs' abbreviations, with the treatment first.
_WITH_TOTALS: list[tuple[str, ...]] = [
    COUNT_COLUMNS,
    ("rt", "nt", "rc", "nc"),
    ("ai", "n1i", "ci", "n2i"),
    ("event.e", "n.e", "event.c", "n.c"),
]
_WITH_NON_EVENTS = [("ai", "bi", "ci", "di"), ("tpos", "tneg", "cpos", "cneg")]
_LAYOUTS = _WITH_TOTALS + _WITH_NON_EVENTS
_PER_ARM = "arm", "events", "total"

_EVENTS = "event events case cases death deaths died responders r"
_TOTALS = "total totals n patients participants subjects size randomised randomized"
_FILLERS = "number no of in on with the group arm sample all overall"
_ARMS = "treatment treat trt t intervention drug arm group"
_CONTROL = "control controls cont ctrl placebo sham comparator untreated usual standard"
FAMILIAR = " ".join([*chain(*_LAYOUTS), _EVENTS, _TOTALS])

Layout = tuple[str, ...]
Layouts = dict[Layout, list[str]]


def find_layouts(table: Table, columns: dict[str, str], control: str | None) -> Layouts:
    """Return each way in which the table holds its counts, with the headers."""
    for name in columns.keys() - chain(*_LAYOUTS):
        _checks.choice("A key of columns", name, ("trial", *COUNT_COLUMNS, *_PER_ARM))
    if not (found := _layouts(table, columns, control)):
        _split_fractions(table)
        found = _layouts(table, columns, control)
    for header in columns.values():
        table.one(header, "columns=")
    if not found or any(len(set(h)) < len(h) for h in found.values()):
        raise _unknown_columns(table, "Cannot tell which four columns hold the counts.")
    return found


def read_arms(table: Table, layouts: Layouts) -> Floats:
    """Return the events and the total of each arm in each row."""
    readings = []
    for layout, headers in layouts.items():
        numeric = headers[1:] if layout == _PER_ARM else headers
        table.require(headers)
        counts = np.array([numbers(table, name, whole=True) for name in numeric]).T
        if layout in _WITH_NON_EVENTS:
            counts[:, 1::2] += counts[:, ::2]
        readings.append(counts)
    if any((other != counts).any() for other in readings):
        sets = " and ".join(map(str, layouts.values()))
        raise _unknown_columns(table, f"The counts in {sets} disagree.")
    for i in range(0, len(numeric), 2):
        events, total = counts.T[i : i + 2]
        problem = (
            f"an arm is empty or its events exceed its total, in {numeric[i : i + 2]}"
        )
        table.refuse((events > total) | (total == 0), problem, "Correct it")
    return counts


def pair_arms(
    table: Table, arm: str, labels: list[str], control: str | None
) -> tuple[list[int], list[int]]:
    """Return where each trial's treated row and its control row stand."""
    names = table.groups(arm)
    controls = _controls(table.values(arm), control)
    if not controls or not any(labels):
        raise ValueError(
            "With a row for each arm, a column must name the trials, and one arm must "
            f"be the control. Which of {table.values(arm)[:20]} is it? Pass control=, "
            'and columns={"trial": ...} if need be.'
        )
    table.require([table.label])
    rows: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for row, (label, name) in enumerate(zip(labels, names, strict=True)):
        rows[label][name in controls].append(row)
    unpaired = [list(map(len, rows[label])) != [1, 1] for label in labels]
    problem = "its trial needs one control row and one other"
    table.refuse(unpaired, problem, "Add up any arms that are to be compared as one")
    return [t[0] for t, _ in rows.values()], [c[0] for _, c in rows.values()]


def _layouts(table: Table, columns: dict[str, str], control: str | None) -> Layouts:
    """Return the layouts whose headers the table has: abbreviations, or else words."""
    found: Layouts = {}
    for layout in _LAYOUTS:
        found |= _matched(table, columns, layout, layout)
    return found or _matched(table, columns, *_by_words(table, control))


def _matched(
    table: Table, columns: dict[str, str], layout: Layout, usual: Sequence[str]
) -> Layouts:
    """Return a layout if the table has its `usual` headers, or the user's own."""
    names = dict(zip(layout, usual, strict=False)) | columns
    names.pop("trial", None)
    if set(names) != set(layout) or not all(map(table.find, names.values())):
        return {}
    return {layout: [table.one(names[n], f"columns={{{n!r}: ...}}") for n in layout]}


def _by_words(table: Table, control: str | None) -> tuple[Layout, list[str]]:
    """Return the layout that the headers' words suggest, and the headers for it."""
    headers = defaultdict(list)
    for header in table.headers:
        headers[_meaning(header)].append(header)
    arms = {
        arm: events + headers[arm, "total"]
        for (arm, kind), events in list(headers.items())
        if kind == "events" and len(events) == len(headers[arm, "total"]) == 1
    }
    both = arms.pop("", [])
    controls = _controls(list(arms), control)
    if len(arms) == 2 and len(controls) == 1:
        treated = next(arm for arm in arms if arm not in controls)
        return COUNT_COLUMNS, arms[treated] + arms[controls[0]]
    named = table.headed(_ARMS, "name study")
    return _PER_ARM, [named[0] if len(named) == 1 else "", *both]


def _meaning(header: str) -> tuple[str, str]:
    """Return the arm that a header names, and whether it is its events or total."""
    words = cells.words(header)
    # "No of events" is their number, but "No events" may be the other patients.
    fillers = _FILLERS if "of" in words else _FILLERS.replace(" no ", " ")
    plain = f"{_EVENTS} {_TOTALS} {fillers}".split()
    arm = " ".join(word for word in words if word not in plain)
    if cells.mentions(header, _EVENTS):
        return arm, "events"
    return arm, "total" if cells.mentions(header, _TOTALS) else ""


def _split_fractions(table: Table) -> None:
    """Turn each column of cells such as 3/38 into one of events and one of totals."""
    names = table.headed("trial study id year", "name number no")
    for header in table.headers:
        parts = [cells.FRACTION.fullmatch(cell) for cell in table[header]]
        # Protocol numbers, dates and doses have slashes too, but seldom throughout.
        fractions, figures = sum(map(bool, parts)), map(cells.is_figure, table[header])
        if header not in names and fractions >= max(sum(figures) / 2, 1):
            column, arm = table.text.pop(header), _meaning(header)[0]
            halves = [
                p.groups() if p else (c, c) for p, c in zip(parts, column, strict=True)
            ]
            table.text[[f"{arm} events".strip(), f"{arm} total".strip()]] = halves


def _controls(arms: list[str], control: str | None) -> list[str]:
    """Return the arms that are controls by their words, or by the user's."""
    if control is not None:
        return [arm for arm in arms if cells.key(arm) == cells.key(str(control))]
    return [arm for arm in arms if cells.says(arm, _CONTROL, "care of group arm")]


def _unknown_columns(table: Table, problem: str) -> ValueError:
    return ValueError(
        f"{problem} The table has the columns {table.headers}. Name yours in "
        'columns={"rit": "<treatment events>", "nit": "<treatment total>", '
        '"ric": "<control events>", "nic": "<control total>"} or, with a row for each '
        'arm, under the keys "arm", "events" and "total". If the headers name both '
        "arms, control= is enough. A 1 or a 2 does not settle it: arm 1 is the "
        "treatment in RevMan and the control in MetaStan."
    )
