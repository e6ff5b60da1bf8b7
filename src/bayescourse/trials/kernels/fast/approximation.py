"""A Gaussian stand-in for the likelihood. The fast sampler uses it only to propose.

Each arm's binomial likelihood is replaced by the Gaussian factor that gives the
arm's logit the right posterior mean and variance (expectation propagation). Given
tau, the model is then linear and normal, and every integral has a formula.
"""

from typing import Any

import numpy as np

from bayescourse._checks import Floats
from bayescourse._compile import jitable, jitable_inline, jitable_lean
from bayescourse.trials.kernels.densities import (
    PriorValues,
    arm_logits,
    binomial_derivatives,
    log_binomial,
    log_normal_shape,
    log_tau_prior,
)
from bayescourse.trials.kernels.log_concave import integrate

# Columns of `gaussians`, which has a row per trial. In theta, the trial's likelihood
# is exp(LEVEL + PULL θ - PRECISION θ²/2). Given theta, gamma is normal with mean
# BASELINE + TILT θ and sd SPREAD.
PRECISION, PULL, BASELINE, TILT, SPREAD, LEVEL = range(6)


@jitable
def _arm_density(logit: float, args: Any) -> float:
    events, total, mean, variance = args
    return log_binomial(logit, events, total) + log_normal_shape(logit, mean, variance)


@jitable
def _arm_derivatives(logit: float, args: Any) -> tuple[float, float]:
    events, total, mean, variance = args
    slope, curvature = binomial_derivatives(logit, events, total)
    return slope - (logit - mean) / variance, curvature + 1 / variance


@jitable
def _match_arm(
    events: float, total: float, mean: float, variance: float
) -> tuple[float, float, float]:
    """Return the (precision, pull, level) that updates a normal as the arm would."""
    args = events, total, mean, variance
    start = np.log((events + 0.5) / (total - events + 0.5))
    log_area, new_mean, new_variance = integrate(
        _arm_density, _arm_derivatives, args, start
    )
    precision = max(1 / new_variance - 1 / variance, 0.0)
    new_precision = precision + 1 / variance
    squares = mean**2.0 / variance - new_precision * new_mean**2.0
    level = log_area + (np.log(new_precision) + squares) / 2
    return precision, precision * new_mean + (new_mean - mean) / variance, level


@jitable_inline
def _combine_arms(
    treated: Floats, control: Floats, prior: PriorValues, out: Floats
) -> None:
    """Rewrite two arms and the prior on gamma as theta, then gamma given theta."""
    prior_precision = 1 / prior.gamma_sd**2.0
    both = treated[0] + control[0]
    precision = both + prior_precision
    pull = treated[1] + control[1] + prior.gamma_mean * prior_precision
    out[BASELINE], out[SPREAD] = pull / precision, 1 / np.sqrt(precision)
    out[TILT] = (control[0] - treated[0]) / 2 / precision
    out[PRECISION] = (treated[0] * control[0] + both * prior_precision / 4) / precision
    out[PULL] = (treated[1] - control[1]) / 2 + out[TILT] * pull
    out[LEVEL] = (
        treated[2] + control[2] + (pull**2.0 / precision - np.log(precision)) / 2
    )


@jitable_inline
def refit(
    counts: Floats,
    prior: PriorValues,
    mu: float,
    spread2: float,
    arms: Floats,
    gaussians: Floats,
) -> None:
    """Improve `arms` and `gaussians` for effects distributed as Normal(mu, spread2).

    `arms` is indexed by trial, arm, and (precision, pull, level).
    """
    gamma_variance = prior.gamma_sd**2.0
    # Each arm's logit has this prior variance, and this covariance with the other's.
    variance, covariance = gamma_variance + spread2 / 4, gamma_variance - spread2 / 4
    logits = arm_logits(mu, prior.gamma_mean)
    for i in range(len(arms)):
        for arm in range(2):
            precision, pull = arms[i, 1 - arm, 0], arms[i, 1 - arm, 1]
            surprise = pull - precision * logits[1 - arm]
            gain = 1 / (1 + variance * precision)
            arms[i, arm, 0], arms[i, arm, 1], arms[i, arm, 2] = _match_arm(
                counts[2 * arm, i],
                counts[2 * arm + 1, i],
                logits[arm] + covariance * gain * surprise,
                (variance + gamma_variance * spread2 * precision) * gain,
            )
        _combine_arms(arms[i, 0], arms[i, 1], prior, gaussians[i])


@jitable_lean
def integrate_mu(
    gaussians: Floats, prior: PriorValues, log_tau: float
) -> tuple[float, float, float]:
    """Return the log posterior density of log(tau), and mu's mean and sd given it."""
    tau2 = np.exp(2 * log_tau)
    precision = 1 / prior.mu_sd**2.0
    pull = prior.mu_mean * precision
    log_density = log_tau_prior(log_tau, prior)
    for i in range(len(gaussians)):
        own_precision, own_pull = gaussians[i, PRECISION], gaussians[i, PULL]
        shrink = 1 / (1 + tau2 * own_precision)
        precision += shrink * own_precision
        pull += shrink * own_pull
        log_density += (tau2 * shrink * own_pull**2.0 + np.log(shrink)) / 2
        log_density += gaussians[i, LEVEL]
    log_density += (pull**2.0 / precision - np.log(precision)) / 2
    return log_density, pull / precision, 1 / np.sqrt(precision)
