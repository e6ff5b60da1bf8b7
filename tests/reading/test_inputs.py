"""Invented files, each of a kind that is easy to misread."""

from pathlib import Path

import pytest

import bayescourse as bc

INPUTS = Path(__file__).parent / "inputs"
TRIALS = [[3, 7, 5], [38, 114, 69], [3, 14, 11], [39, 116, 93]]
EXPECTED = {
    "trials_plain_words.csv": TRIALS,
    "trials_two_row_header.csv": TRIALS,
    "trials_n_over_N.csv": TRIALS,
    "trials_row_per_arm.csv": TRIALS,
    "trials_r_row_names.txt": TRIALS,
    "trials_named_consensus.csv": TRIALS,
    "counts_overdispersed.csv": [8, 7, 9, 24, 11, 6],
    "guesses_round_number.csv": pytest.approx(55),
    "guesses_form_export.csv": pytest.approx(55),
    "guesses_initials.csv": pytest.approx(55),
}
REFUSED = {
    "trials_shared_control.csv": "Row 3 .*control arm as row 2.*add up the treatment",
    "counts_header_sorted_down.csv": "Row 1 is a row of data that stands above",
    "counts_tally.csv": "tally",
    "counts_missing.csv": "Row 3: 'count' is missing",
    "counts_repeated_bag.csv": "Row 4 .'bag 2'.*twice.*row 3",
    "counts_with_exposure.csv": "exposure='exposure'.*update.counts, exposure=",
    "guesses_group_typo.csv": r"Row 2 .*'red\.'",
    "guesses_round_typo.csv": r"Row 7 \('C'\)",
}


def read(name):
    if name.startswith("trials"):
        return bc.read_trials(INPUTS / name).to_array().tolist()
    if name.startswith("counts"):
        return bc.read_counts(INPUTS / name).tolist()
    return bc.Delphi(bc.read_guesses(INPUTS / name)).consensus().mean


@pytest.mark.parametrize("name", EXPECTED)
def test_files_that_have_one_reading(name):
    assert read(name) == EXPECTED[name]


@pytest.mark.parametrize("name", REFUSED)
def test_files_that_would_mislead(name):
    with pytest.raises(ValueError, match=REFUSED[name]):
        read(name)
