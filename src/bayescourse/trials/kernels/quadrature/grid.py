"""The joint posterior of mu and tau, on a grid that it chooses for itself.

The grid is a stack of slices, one for each value of tau. Each slice has its own
evenly spaced values of mu, because mu's spread grows with tau.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from bayescourse._checks import Floats
from bayescourse.trials.distributions import Density
from bayescourse.trials.kernels.quadrature.curves import Curves, curve_values
from bayescourse.trials.kernels.quadrature.integrals import Terms, trial_terms
from bayescourse.trials.kernels.quadrature.mixture import Mixture
from bayescourse.trials.kernels.quadrature.slices import GRADIENT, Slicer, X
from bayescourse.trials.kernels.quadrature.tau_axis import (
    SHARPEST_BEND,
    TauAxis,
    choose_axis,
    sharpest_bend,
)


@dataclass(frozen=True, eq=False)
class PosteriorGrid:
    """`joint` is p(data, mu, tau), with a slice for each place on `axis`."""

    curves: Curves
    axis: TauAxis
    joint: Mixture

    @cached_property
    def mu(self) -> Density:
        """The posterior of the pooled effect."""
        return self.joint.density()

    @cached_property
    def theta_new(self) -> Density:
        """The posterior of the effect in a new trial."""
        return self.joint.density(blur=self.axis.tau)

    @cached_property
    def tau(self) -> Density:
        """The posterior of the heterogeneity."""
        return self.axis.posterior(self.joint.log_slice_masses)

    def theta(self, i: int) -> Density:
        """Return trial i's posterior: its curve times what the others predict."""
        terms, tau = self._terms(i), self.axis.tau
        others = self.joint.times(-terms.value, -terms.slope)

        def pdf(theta: Floats) -> Floats:
            log_factors = curve_values(self.curves, i, theta) - self.joint.log_total
            return others.heights(theta, tau, log_factors)

        means = self.joint.nodes[X] + self.joint.by_node(tau**2) * terms.slope
        return self.joint.tabulated(pdf, means, terms.variance)

    def updated(self, i: int, sign: int) -> "PosteriorGrid | None":
        """Multiply trial i in (`sign` 1) or divide it out (-1).

        Return None if the posterior then leaves the grid, or is too narrow for it.
        """
        terms = self._terms(i)
        joint = self.joint.times(sign * terms.value, sign * terms.slope)
        ends = np.r_[joint.starts[:-1], joint.starts[1:] - 1]
        on_the_edge = joint.weights[ends].sum()
        on_the_edge += np.exp(joint.log_slice_masses[[0, -1]] - joint.log_total).sum()
        bends = -np.gradient(joint.nodes[GRADIENT]) * joint.by_node(joint.steps)
        bends[ends] = 0
        bend = max(np.sum(joint.weights * bends), sharpest_bend(joint.log_slice_masses))
        if on_the_edge > 1e-6 or bend > 1.25 * SHARPEST_BEND:
            return None
        return replace(self, joint=joint)

    def _terms(self, i: int) -> Terms:
        tau2 = self.joint.by_node(self.axis.tau**2)
        return trial_terms(self.curves, i, self.joint.nodes[X], tau2)


def build_grid(curves: Curves, tau_moments: bool = False) -> PosteriorGrid:
    """Cover the posterior and, if asked, enough of tau's tail for its mean and sd."""
    slicer = Slicer()
    slice_at = cache(lambda tau: slicer(curves, tau**2))
    axis = choose_axis(lambda tau: slice_at(tau).log_area, curves.prior, tau_moments)
    slices = [slice_at(tau).nodes for tau in axis.tau.tolist()]
    return PosteriorGrid(curves, axis, Mixture.of(slices, axis.log_weights))


def common_effect(curves: Curves) -> Mixture:
    """Return p(data, mu) when tau is 0, so that every trial's effect is mu."""
    return Mixture.of([Slicer()(curves, 0.0).nodes], np.zeros(1))
