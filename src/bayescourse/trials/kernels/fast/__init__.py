"""The fast sampler: Metropolis-Hastings in standardised coordinates.

The Gaussian approximation gives each trial's (theta, gamma) a mean and a spread at
any (mu, tau). The chain holds each trial as two z-scores, which are nearly
independent of mu and tau. So mu and tau can leap across their whole posterior and
carry every trial along. Each move is accepted or refused by the exact posterior: a
poor approximation costs speed, never correctness.

`place`, below, is that change of coordinates. `approximation` and `anchors` fit the
Gaussians, and `chart` gives mu and tau z-scores too. `moves` proposes, `sweep` accepts
or refuses, and `chain` starts and tunes. `lanes` lays out the memory, and `vectors`
compiles for that layout.
"""

import numpy as np

from bayescourse.trials.kernels.conditionals import log_gamma_conditional
from bayescourse.trials.kernels.densities import PriorValues, Values
from bayescourse.trials.kernels.fast.lanes import Block


def place(
    block: Block,
    prior: PriorValues,
    mu: float,
    tau: float,
    z_theta: Values,
    z_gamma: Values,
) -> tuple[Values, Values, Values, Values]:
    """Turn trials' z-scores into theta, gamma, their log density and a Jacobian."""
    # Theta's sd is tau * narrowing. The tau cancels the 1/tau in theta's prior.
    narrowing = 1 / np.sqrt(1 + tau**2 * block.precision)
    shift = tau * narrowing * (block.pull - block.precision * mu)
    deviation = narrowing * (z_theta + shift)
    theta = mu + tau * deviation
    gamma = block.baseline + block.tilt * theta + block.spread * z_gamma
    counts = block.rit, block.nit, block.ric, block.nic
    log_density = log_gamma_conditional(gamma, theta, counts, prior) - deviation**2 / 2
    return theta, gamma, log_density, narrowing * block.spread
