"""Fit the Gaussian stand-in at the values of tau that matter.

A trial with a zero cell looks quite different at small and at large tau. So the
stand-in is fitted at the posterior mode and at anchors on either side of it, and
each tau uses its nearest anchor. Log tau is then cut into cells; a cell has a
posterior weight, and a normal distribution for mu.
"""

import numpy as np

from bayescourse._checks import Floats
from bayescourse._compile import compiled_lean, jitable_inline
from bayescourse.trials.kernels.densities import PriorValues, log_tau_prior
from bayescourse.trials.kernels.fast.approximation import integrate_mu, refit

EDGE, LOG_WEIGHT, MU_MEAN, MU_SD = range(4)  # the columns of `cells`
ROUGH_CELLS = 24
LOG_TAU_LIMIT = 24.0
ANCHOR_STEP = 0.6  # in log tau
CELL_DEPTH = 10.0  # cells end where the log posterior is this far below its peak


@jitable_inline
def clipped(position: float, length: int) -> int:
    """Round down to an index, or go to the nearer end."""
    if position < 0:
        return 0
    return int(position) if position < length else length - 1


@jitable_inline
def nearest_anchor(first_anchor: float, anchors: int, log_tau: float) -> int:
    """Return the position of the anchor that serves this tau."""
    return clipped((log_tau - first_anchor) * (1 / ANCHOR_STEP) + 0.5, anchors)


@compiled_lean
def fill_cells(
    gaussians: Floats,
    first_anchor: float,
    prior: PriorValues,
    low: float,
    high: float,
    cells: Floats,
) -> tuple[float, float, float]:
    """Spread cells over a range of log tau. Return its mode and live range."""
    width = (high - low) / len(cells)
    top = mode = -np.inf
    for c in range(len(cells)):
        log_tau = low + (c + 0.5) * width
        anchor = nearest_anchor(first_anchor, len(gaussians), log_tau)
        found = integrate_mu(gaussians[anchor], prior, log_tau)
        cells[c, EDGE] = log_tau - width / 2
        cells[c, LOG_WEIGHT], cells[c, MU_MEAN], cells[c, MU_SD] = found
        if found[0] > top:
            top, mode = found[0], log_tau
    first, last = 0, len(cells) - 1
    while first < last and cells[first, LOG_WEIGHT] <= top - CELL_DEPTH:
        first += 1
    while first < last and cells[last, LOG_WEIGHT] <= top - CELL_DEPTH:
        last -= 1
    return mode, low + (first - 0.5) * width, low + (last + 1.5) * width


def zoom(
    gaussians: Floats, first_anchor: float, prior: PriorValues
) -> tuple[float, float, float]:
    """Narrow the cells until they resolve the peak. Return mode, low and high."""
    cells = np.empty((ROUGH_CELLS, 4))
    mode, low, high, span = 0.0, -LOG_TAU_LIMIT, LOG_TAU_LIMIT, np.inf
    while 1e-6 < high - low < span / 2:
        span = high - low
        mode, low, high = fill_cells(gaussians, first_anchor, prior, low, high, cells)
    return mode, low, high


@compiled_lean
def _settle(
    counts: Floats, prior: PriorValues, log_tau: float, arms: Floats, gaussians: Floats
) -> float:
    """Refit at one tau until nothing moves. Return the log posterior of log tau."""
    log_density, mu, mu_sd = integrate_mu(gaussians, prior, log_tau)
    for _ in range(20):
        refit(counts, prior, mu, np.exp(2 * log_tau) + mu_sd**2.0, arms, gaussians)
        last_density, last_mu = log_density, mu
        log_density, mu, mu_sd = integrate_mu(gaussians, prior, log_tau)
        if abs(mu - last_mu) < 0.05 * mu_sd and abs(log_density - last_density) < 0.1:
            break
    return log_density


def fit_anchors(counts: Floats, prior: PriorValues) -> tuple[Floats, float]:
    """Return the Gaussians at every anchor, and the first anchor's log tau."""
    arms, gaussians = np.zeros((counts.shape[1], 2, 3)), np.zeros((counts.shape[1], 6))
    mode = 0.0
    for _ in range(30):
        _settle(counts, prior, mode, arms, gaussians)
        last_mode = mode
        mode, low, high = zoom(gaussians[np.newaxis], 0.0, prior)
        if abs(mode - last_mode) < 0.02 * (high - low):
            break
    top = _settle(counts, prior, mode, arms, gaussians)
    anchors = {mode: gaussians}
    # Below tau = 0.3 the stand-in hardly changes, so the walk down ends there.
    for stride, limit in (-ANCHOR_STEP, np.log(0.3)), (ANCHOR_STEP, LOG_TAU_LIMIT):
        log_tau, moving_arms, latest = mode, arms.copy(), gaussians
        last_likelihood = top - log_tau_prior(mode, prior)
        while (limit - log_tau) * stride > 0:
            log_tau += stride
            anchors[log_tau] = latest = latest.copy()
            height = _settle(counts, prior, log_tau, moving_arms, latest)
            # Until the likelihood falls too, a second mode may lie beyond the dip.
            likelihood = height - log_tau_prior(log_tau, prior)
            may_recover = likelihood > last_likelihood - 0.1 and log_tau < 5
            if height < top - 1.5 * CELL_DEPTH and not may_recover:
                break
            last_likelihood = likelihood
    return np.array([anchors[log_tau] for log_tau in sorted(anchors)]), min(anchors)
