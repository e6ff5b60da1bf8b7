import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bayescourse as bc

GUESSES = pd.DataFrame(
    [
        ("A", 1, 20, 10, 30),
        ("A", 1, 80, 50, 110),
        ("A", 2, 40, 30, 50),
        ("A", 2, 60, 30, 90),
        ("B", 1, 80, 60, 100),
    ],
    columns=["group", "round", "guess", "low", "high"],
)


def test_the_consensus_averages_each_groups_last_round():
    panel = bc.Delphi(GUESSES)
    assert panel.consensus() == bc.Gamma.from_guess(60, 40, 80)
    assert panel.consensus(round=2) == bc.Gamma(25, 0.5)
    assert panel.by_group()["A"].consensus() == bc.Gamma(25, 0.5)


def test_rounds_show_the_guesses_drawing_together():
    rounds = bc.Delphi(GUESSES).rounds()
    assert rounds.loc["A"].to_numpy().tolist() == [[2, 50, 20, 80], [2, 50, 40, 60]]


def test_the_average_is_the_mean_and_not_the_median():
    panel = bc.Delphi(pd.DataFrame({"guess": [40, 42, 68]}))
    assert panel.rounds()["mean"].tolist() == [50]
    assert panel.consensus(low=30, high=70) == bc.Gamma(25, 0.5)
    with pytest.raises(ValueError, match="index 1: guess is -5"):
        bc.Delphi(pd.DataFrame({"guess": [40, -5]}))


def test_pooling_has_the_moments_of_the_mixture():
    panel, grid = bc.Delphi(GUESSES), np.linspace(0, 300, 3001)
    mixture = np.mean([opinion.pdf(grid) for opinion in panel.opinions(1)], axis=0)
    mean = np.trapezoid(grid * mixture, grid)
    variance = np.trapezoid((grid - mean) ** 2 * mixture, grid)
    pooled = panel.pooled(1)
    assert (pooled.mean, pooled.variance) == pytest.approx((mean, variance))


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.lists(st.tuples(st.integers(20, 99), st.integers(1, 20)), min_size=1))
def test_pooling_is_never_surer_than_averaging(people):
    guess, reach = np.array(people).T
    table = pd.DataFrame({"guess": guess, "low": guess - reach, "high": guess + reach})
    panel = bc.Delphi(table)
    assert panel.pooled().sd >= panel.consensus().sd * (1 - 1e-12)


def test_guesses_without_ranges_need_an_agreed_one():
    panel = bc.Delphi(pd.DataFrame({"guess": [45, 55]}))
    assert panel.consensus(low=30, high=70) == bc.Gamma(25, 0.5)
    with pytest.raises(ValueError, match="index 0: the guess has no range"):
        panel.consensus()
    with pytest.raises(ValueError, match="both low= and high="):
        panel.consensus(low=30)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("guess", None, "index 1: guess is"),
        ("guess", 200, "index 1: .* range must hold the guess"),
        ("high", None, "index 1: high is"),
        ("round", "second", "index 1: round is 'second'"),
        ("group", None, "index 1: group is missing"),
    ],
)
def test_a_bad_row_is_named(column, value, message):
    table = GUESSES.astype(object)
    table.loc[1, column] = value
    with pytest.raises(ValueError, match=message):
        bc.Delphi(table)


def test_bad_tables_and_rounds_are_refused():
    with pytest.raises(ValueError, match="column named 'guess'"):
        bc.Delphi([50, 60])
    with pytest.raises(ValueError, match="no rows"):
        bc.Delphi(GUESSES[:0])
    with pytest.raises(ValueError, match="round is 3; it must be one of 1, 2"):
        bc.Delphi(GUESSES).consensus(3)


def panel_of(text):
    """Read rows such as 'red AB 2': a group, a student ('-' for none) and a round."""
    rows = [row.replace("-", "").split(" ") for row in text.split(", ")]
    table = pd.DataFrame(rows, columns=["group", "student", "round"])
    table.index = pd.RangeIndex(2, len(rows) + 2, name="row")
    guess = 10 * table.index
    table = table.assign(guess=guess, low=guess - 5, high=guess + 5)
    return bc.Delphi(table.astype({"round": int}))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("x Al 1, x Bo 1, x al. 1", r"Row 4 \('al.'\): .* same student"),
        ("x A 1, x B 1, x C 1, x A 2, x B 2, x C 3", r"Row 7 \('C'\): .* left out"),
        ("x A 1, x B 1, x C 1, x A 2, x B 2, x C 0", r"Row 7 \('C'\): .* left out"),
        ("x - 1, x - 1, x - 1, x - 22, x - 2, x - 2", "Row 5: .* left out"),
        ("x A 1, x B 1, x A 2, x B 3", r"Row 4 \('A'\): .* left out"),
        ("red. - 1, red - 1, red - 2, red - 2", "Row 2.*Spell each group one way"),
        ("rde A 1, red B 1, red A 2, red B 2", r"Row 2 \('A'\): .* count twice"),
    ],
)
def test_a_slip_that_would_drop_or_repeat_someone_is_named(rows, message):
    with pytest.raises(ValueError, match=message):
        panel_of(rows).consensus()


@pytest.mark.parametrize(
    ("rows", "mean"),
    [
        ("x A 1, x B 1, x C 1, x A 2, x B 2", 55),  # C left early.
        ("x A 1, x A 2, x B 2, x C 2", 40),  # B and C came late.
        ("x A 1, y A 1, x A 2", 35),  # Two people share their initials.
        ("x - 1, x - 1, y - 2", 30),
    ],
)
def test_ordinary_comings_and_goings_are_accepted(rows, mean):
    assert panel_of(rows).consensus().mean == pytest.approx(mean)


def test_a_chosen_round_needs_no_majority():
    panel = panel_of("x A 1, x B 1, x A 2")
    assert panel.consensus(round=2).mean == pytest.approx(40)


def test_a_group_keeps_its_spreadsheet_rows():
    table = panel_of("x A 1, y B 1").guesses.assign(low=np.nan, high=np.nan)
    with pytest.raises(ValueError, match=r"Row 3 \('B'\): the guess has no range"):
        bc.Delphi(table).by_group()["y"].pooled()


def test_tables_joined_end_to_end_may_repeat_their_index():
    joined = pd.concat([GUESSES[:2], GUESSES[2:].reset_index(drop=True)])
    assert bc.Delphi(joined).consensus() == bc.Delphi(GUESSES).consensus()


def test_columns_under_other_names_are_not_passed_over():
    for old, new in ("round", "Round number"), ("round", "Stage"), ("group", "Team"):
        with pytest.raises(ValueError, match=f"'{new}' would be ignored"):
            bc.Delphi(GUESSES.rename(columns={old: new}))
    with pytest.raises(ValueError, match=r"index 1 \('Al'\): .* same student"):
        bc.Delphi(pd.DataFrame({"Name": ["Al", "Al"], "guess": [20, 50]}))


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(st.lists(st.lists(st.integers(1, 5000), min_size=3, max_size=3), min_size=1))
def test_every_prior_holds_90_percent_of_its_range(people):
    table = pd.DataFrame(np.sort(people), columns=["low", "guess", "high"])
    table["high"] += 1
    panel, low, high = bc.Delphi(table), table["low"], table["high"]
    for prior, *ends in [
        *zip(panel.opinions(), low, high, strict=True),
        (panel.consensus(), low.mean(), high.mean()),
        (panel.pooled(), low.min(), high.max()),
    ]:
        assert np.ptp(prior.cdf(ends)) >= 0.9


def test_a_groups_name_is_not_taken_for_a_students():
    table = GUESSES.assign(**{"Group name": GUESSES["group"]})
    assert bc.Delphi(table).consensus() == bc.Delphi(GUESSES).consensus()
