"""A figure with its interval, ready to report."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from bayescourse._checks import Floats
from bayescourse.trials.cautions import uniform
from bayescourse.trials.distributions import Distribution
from bayescourse.trials.table import Trials, observed_effects


@dataclass(frozen=True)
class Estimate:
    """A posterior median with its central credible interval.

    Attributes
    ----------
    median
        The value that is as likely to be too high as too low.
    low, high
        The ends of the interval.
    level
        The probability that it holds.
    """

    median: float
    low: float
    high: float
    level: float

    def __repr__(self) -> str:
        interval = f"{100 * self.level:g}% interval {self.low:.3g} to {self.high:.3g}"
        return f"{self.median:.3g} ({interval})"


@dataclass(frozen=True, repr=False)
class NumberNeededToTreat(Estimate):
    """How many patients must be treated for one more to benefit.

    A negative number counts patients treated for one to be harmed. `low` is the
    hopeful end. If `high` is negative and `low` is not, then no effect is plausible:
    the interval runs from `low` up through infinity, and back down to `high`.
    """

    def __repr__(self) -> str:
        low, high = _rounded(self.low), _rounded(self.high)
        if self.low > 0 > self.high:
            span = f"{low} to benefit, through infinity, to {high} to harm"
        else:
            span = f"{low} to {high}" if self.low > 0 else f"{high} to {low}"
        outcome = "benefit" if self.median > 0 else "harm"
        interval = f"{100 * self.level:g}% interval {span}"
        return f"{_rounded(self.median)} to {outcome} ({interval})"


def _rounded(number: float) -> str:
    return f"{abs(number):,.{0 if abs(number) >= 10 else 1}f}"


def estimate(median_low_high: Iterable[float], level: float) -> Estimate:
    """Return an `Estimate` of plain Python numbers."""
    median, low, high = map(float, median_low_high)
    return Estimate(median, low, high, level)


def odds(log_odds_ratios: Floats) -> Floats:
    """Return odds ratios from their logs."""
    with np.errstate(over="ignore"):  # a vague prior on tau can make a limit infinite
        return np.exp(log_odds_ratios)


def odds_ratio(effect: Distribution, level: float = 0.95) -> Estimate:
    """Return an odds ratio, given the distribution of its log."""
    return estimate(odds(effect.median_low_high(level)), level)


def i_squared(trials: Trials, tau2: Floats, level: float) -> Estimate:
    """Return tau²'s share of the variance of a typical trial.

    Trials with no odds ratio play no part. If that leaves none, it is NaN.
    """
    counts = trials.to_array()
    w = 1 / observed_effects(*counts[:, ~uniform(counts)])[1]
    if len(w) < 2:
        within = 1 / w[0] if len(w) else math.nan
    else:
        within = (len(w) - 1) / (w.sum() - (w**2).sum() / w.sum())
    return estimate(tau2 / (tau2 + within), level)
