"""What can be reported from a posterior, however it was computed."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from bayescourse import _checks
from bayescourse._checks import Floats
from bayescourse.trials.cautions import posterior_cautions, separated, tau_has_moments
from bayescourse.trials.distributions import Distribution
from bayescourse.trials.estimates import (
    Estimate,
    NumberNeededToTreat,
    estimate,
    i_squared,
    odds,
    odds_ratio,
)
from bayescourse.trials.printing import report, summary_table
from bayescourse.trials.priors import Priors
from bayescourse.trials.table import Trials

POOLED = ("mu", "tau", "theta_new")


class Parameter(NamedTuple):
    """A row of a summary. `position` is that of its trial, if it belongs to one."""

    name: str
    title: str
    position: int | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Posterior(ABC):
    """The posterior of the hierarchical model. Effects are treatment over control."""

    trials: Trials
    priors: Priors
    _per_trial: ClassVar[tuple[str, ...]]  # the names of each trial's parameters

    @property
    def cautions(self) -> tuple[str, ...]:
        """Sentences that a reader must see, as when the prior is deciding."""
        return tuple(posterior_cautions(self.trials, self.priors))

    def cautions_about(self, name: str, trials: Iterable[str | int]) -> tuple[str, ...]:
        """Return `cautions`, and any failure of these trials' "theta" or "gamma"."""
        return self.cautions

    def marginal(self, name: str, trial: str | int | None = None) -> Distribution:
        """Return the posterior of "mu", "tau", "theta_new" or one trial's "theta".

        ``theta_new`` is the log odds ratio in a new trial. A `trial` is given by its
        label, or by its position from 0.
        """
        return self._marginal(self._parameter(name, trial))

    def odds_ratio(self, level: float = 0.95) -> Estimate:
        """Return the pooled odds ratio, exp(mu)."""
        return odds_ratio(self.marginal("mu"), level)

    def prediction_interval(self, level: float = 0.95) -> Estimate:
        """Return the true odds ratio in a new trial."""
        return odds_ratio(self.marginal("theta_new"), level)

    def risk_difference(
        self, baseline_risk: float, level: float = 0.95, *, new_trial: bool = False
    ) -> Estimate:
        """Return the risk under treatment minus `baseline_risk`, the control risk."""
        risks = self._treated_risks(baseline_risk, level, new_trial)
        return estimate(risks - baseline_risk, level)

    def risk_ratio(
        self, baseline_risk: float, level: float = 0.95, *, new_trial: bool = False
    ) -> Estimate:
        """Return the risk under treatment over `baseline_risk`, the control risk."""
        risks = self._treated_risks(baseline_risk, level, new_trial)
        return estimate(risks / baseline_risk, level)

    def number_needed_to_treat(
        self,
        baseline_risk: float,
        event: str,
        level: float = 0.95,
        *,
        new_trial: bool = False,
    ) -> NumberNeededToTreat:
        """Return one over the gain in risk, if the control risk is `baseline_risk`.

        `event` is "bad" if the trials count deaths, say, and "good" if cures.
        """
        changes = self._treated_risks(baseline_risk, level, new_trial) - baseline_risk
        median, *ends = -changes if _is_bad(event) else changes
        with np.errstate(divide="ignore"):
            middle, low, high = (1 / np.array([median, max(ends), min(ends)])).tolist()
        return NumberNeededToTreat(middle, low, high, level)

    def i_squared(self, level: float = 0.95) -> Estimate:
        """Return I², from 0 to 1: tau²'s share of the variance of a typical trial.

        That variance is tau² + (k - 1) Σw / ((Σw)² - Σw²), where each w is one over
        the variance of an observed log odds ratio.
        """
        tau2 = self.marginal("tau").median_low_high(level) ** 2
        return i_squared(self.trials, tau2, level)

    def probability_below(self, odds_ratio: float, *, new_trial: bool = False) -> float:
        """Return the probability that the odds ratio is below a threshold."""
        threshold = math.log(_checks.positive("odds_ratio", odds_ratio))
        return float(self._effect(new_trial).cdf(threshold))

    def probability_above(self, odds_ratio: float, *, new_trial: bool = False) -> float:
        """Return the probability that the odds ratio is above a threshold."""
        return 1 - self.probability_below(odds_ratio, new_trial=new_trial)

    def probability_of_benefit(self, event: str, *, new_trial: bool = False) -> float:
        """Return the probability that treatment helps.

        `event` is "bad" if the trials count deaths, say, and "good" if cures.
        """
        side = self.probability_below if _is_bad(event) else self.probability_above
        return side(1, new_trial=new_trial)

    @abstractmethod
    def summary(self, *, per_trial: bool = True) -> pd.DataFrame:
        """Return a table with a row for each parameter."""

    @abstractmethod
    def _distribution(self, parameter: Parameter) -> Distribution: ...

    def _parameter(self, name: str, trial: str | int | None = None) -> Parameter:
        if trial is None:
            _checks.choice("Without trial=, the name", name, POOLED)
            return Parameter(name, name)
        i = self.trials.position(trial)
        _checks.choice("With trial=, the name", name, self._per_trial)
        return Parameter(name, f"{name}[{self.trials.labels[i]}]", i)

    def _parameters(self, per_trial: bool = False) -> list[Parameter]:
        found = [self._parameter(name) for name in POOLED]
        for name in self._per_trial if per_trial else ():
            found += [self._parameter(name, label) for label in self.trials.labels]
        return found

    def _marginal(self, parameter: Parameter) -> Distribution:
        """Leave out the mean and sd of whatever shares too heavy a tail with tau."""
        found, name = self._distribution(parameter), parameter.name
        unlimited = name == "theta" and self._separated[parameter.position]
        if (unlimited or name in ("tau", "theta_new")) and not self._tau_has_moments():
            return replace(found, mean=math.nan, sd=math.nan)
        return found

    @cached_property
    def _separated(self) -> np.ndarray:
        return separated(self.trials.to_array())

    def _tau_has_moments(self) -> bool:
        return tau_has_moments(self.trials, self.priors)

    def _effect(self, new_trial: bool) -> Distribution:
        return self.marginal("theta_new" if new_trial else "mu")

    def _treated_risks(self, baseline: float, level: float, new_trial: bool) -> Floats:
        risk = _checks.probability("baseline_risk", baseline)
        effects = self._effect(new_trial).median_low_high(level)
        return 1 / (1 + (1 - risk) / risk * odds(-effects))

    def _table(self, parameters: list[Parameter]) -> pd.DataFrame:
        return summary_table((each.title, self._marginal(each)) for each in parameters)

    def _report(self, method: str, *notes: str) -> str:
        mu, tau, theta_new = map(self._distribution, self._parameters())
        return report(
            method,
            f"Data: {self.trials.describe()}",
            f"Priors: {self.priors}",
            f"Odds ratio: {odds_ratio(mu)}",
            f"Odds ratio in a new trial: {odds_ratio(theta_new)}",
            f"Heterogeneity tau: {tau}",
            *self.cautions,
            *notes,
        )


def _is_bad(event: str) -> bool:
    _checks.choice("event", event, ("bad", "good"))
    return event == "bad"
