"""A stack of slices, and the distributions that are sums over it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayescourse._checks import Floats, Ints
from bayescourse.trials.distributions import Density, tabulate
from bayescourse.trials.kernels.quadrature.slices import LOG_DENSITY, X, add_slices


@dataclass(frozen=True, eq=False)
class Mixture:
    """Slice s is ``nodes[:, starts[s]:starts[s + 1]]``. Its weight is in its height."""

    nodes: Floats
    starts: Ints

    @classmethod
    def of(cls, slices: Sequence[Floats], log_weights: Floats) -> "Mixture":
        """Join the nodes of several slices, and weight each slice."""
        sizes = [nodes.shape[1] for nodes in slices]
        nodes = np.concatenate(slices, axis=1)
        nodes[LOG_DENSITY] += np.repeat(log_weights, sizes)
        return cls(nodes, np.cumsum([0, *sizes]))

    def times(self, log_factor: Floats, gradient: Floats) -> "Mixture":
        """Multiply by a function, given its log and the log's gradient at the nodes."""
        change = np.array([np.zeros_like(gradient), log_factor, gradient])
        return replace(self, nodes=self.nodes + change)

    def by_node(self, by_slice: Floats) -> Floats:
        """Repeat a number for each node of its slice."""
        return np.repeat(by_slice, np.diff(self.starts))

    @cached_property
    def steps(self) -> Floats:
        """The distance between each slice's nodes."""
        return self.nodes[X, self.starts[:-1] + 1] - self.nodes[X, self.starts[:-1]]

    @cached_property
    def log_slice_masses(self) -> Floats:
        """The log of each slice's integral."""
        return np.logaddexp.reduceat(self._log_masses, self.starts[:-1])

    @cached_property
    def log_total(self) -> float:
        """The log of the integral over all slices."""
        return float(np.logaddexp.reduce(self.log_slice_masses))

    @cached_property
    def weights(self) -> Floats:
        """Each node's share of the whole."""
        return np.exp(self._log_masses - self.log_total)

    def slice_moments(
        self, means: Floats, variances: Floats | float
    ) -> tuple[Floats, Floats]:
        """Return a quantity's mean and sd by slice, from its moments by node."""
        within = np.exp(self._log_masses - self.by_node(self.log_slice_masses))
        centres = np.add.reduceat(within * means, self.starts[:-1])
        spread = variances + (means - self.by_node(centres)) ** 2
        return centres, np.sqrt(np.add.reduceat(within * spread, self.starts[:-1]))

    def heights(self, x: Floats, blur: Floats, log_factors: Floats) -> Floats:
        """Return the sum of the slices at `x`; see `add_slices`."""
        density = np.zeros(len(x))
        add_slices(self.nodes, self.starts, blur, x, log_factors, density)
        return density

    def density(self, blur: Floats | None = None) -> Density:
        """Return the distribution of x, plus normal noise with each slice's `blur`."""
        sds = np.zeros_like(self.steps) if blur is None else blur

        def pdf(x: Floats) -> Floats:
            return self.heights(x, sds, np.full(len(x), -self.log_total))

        return self.tabulated(pdf, self.nodes[X], self.by_node(sds**2))

    def tabulated(
        self, pdf: Callable[[Floats], Floats], means: Floats, variances: Floats
    ) -> Density:
        """Tabulate a quantity, given its `pdf` and its moments at each node."""
        centres, scales = self.slice_moments(means, variances)
        tallest = np.argmax(self.log_slice_masses - np.log(scales))
        mean = float(np.sum(self.weights * means))
        sd = float(np.sum(self.weights * (variances + (means - mean) ** 2))) ** 0.5
        return tabulate(mean, sd, pdf, centres[tallest], scales[tallest])

    @cached_property
    def _log_masses(self) -> Floats:
        return self.nodes[LOG_DENSITY] + self.by_node(np.log(self.steps))
