"""Give mu and tau z-scores, which are nearly standard normal under the posterior.

Log tau lies at the same quantile of its approximate posterior as its z-score does of
the standard normal. Given tau, mu has an approximate mean and sd.
"""

import math
from typing import NamedTuple

import numpy as np

from bayescourse._checks import Floats
from bayescourse._compile import jitable_inline
from bayescourse.trials.kernels.densities import (
    PriorValues,
    log_normal_shape,
    log_tau_prior,
)
from bayescourse.trials.kernels.fast.anchors import (
    EDGE,
    LOG_WEIGHT,
    MU_MEAN,
    MU_SD,
    clipped,
    fill_cells,
    fit_anchors,
    nearest_anchor,
    zoom,
)
from bayescourse.trials.kernels.fast.approximation import LEVEL
from bayescourse.trials.kernels.fast.lanes import Blocks, pack

CELLS = 256
EVEN_SHARE = 0.008  # of the weight is spread over all cells, so that no tail is starved
# Log tau is tabulated at these z-scores, with straight lines between and beyond them.
KNOTS, KNOT_STEP = np.linspace(-3.5, 3.5, 513, retstep=True)
LOWEST_KNOT = KNOTS[0]
LEVELS = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in KNOTS])


class Chart(NamedTuple):
    """All that turns z-scores into parameters, for a table of `k` trials."""

    k: int
    log_taus: Floats  # by knot
    cells: Floats
    blocks: Blocks  # by anchor
    first_anchor: float  # a log tau


class Point(NamedTuple):
    """A place on the chart."""

    z_mu: float
    z_tau: float
    mu: float
    tau: float
    anchor: int
    jacobian: float  # of mu and log tau by their z-scores, up to a constant


def make_chart(counts: Floats, prior: PriorValues) -> Chart:
    """Approximate the posterior, and tabulate it."""
    gaussians, first_anchor = fit_anchors(counts, prior)
    _, low, high = zoom(gaussians, first_anchor, prior)
    cells = np.empty((CELLS, 4))
    fill_cells(gaussians, first_anchor, prior, low, high, cells)
    weights = np.exp(cells[:, LOG_WEIGHT] - cells[:, LOG_WEIGHT].max())
    below = np.append(0, np.cumsum(weights + EVEN_SHARE * weights.sum() / CELLS))
    log_taus = np.interp(LEVELS, below / below[-1], np.append(cells[:, EDGE], high))
    blocks = pack(counts, gaussians[..., :LEVEL])
    return Chart(counts.shape[1], log_taus, cells, blocks, first_anchor)


@jitable_inline
def locate(
    chart: Chart, prior: PriorValues, z_mu: float, z_tau: float
) -> tuple[Point, float]:
    """Return the point at these z-scores, and the log prior of mu and log tau."""
    _, log_taus, cells, blocks, first_anchor = chart
    steps = (z_tau - LOWEST_KNOT) * (1 / KNOT_STEP)
    knot = clipped(steps, len(log_taus) - 1)
    slope = log_taus[knot + 1] - log_taus[knot]
    log_tau = log_taus[knot] + slope * (steps - knot)
    c = clipped((log_tau - cells[0, EDGE]) / (cells[1, EDGE] - cells[0, EDGE]), CELLS)
    mu = cells[c, MU_MEAN] + cells[c, MU_SD] * z_mu
    log_prior = log_normal_shape(mu, prior.mu_mean, prior.mu_sd * prior.mu_sd)
    log_prior += log_tau_prior(log_tau, prior)
    jacobian = slope * cells[c, MU_SD]
    anchor = nearest_anchor(first_anchor, len(blocks), log_tau)
    return Point(z_mu, z_tau, mu, np.exp(log_tau), anchor, jacobian), log_prior
