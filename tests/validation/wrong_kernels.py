"""The two samplers with a mistake put in, to show that the checks can fail.

Each is the real kernel with one helper replaced, compiled afresh and never cached.
"""

from functools import cache
from types import FunctionType
from unittest.mock import patch

import numba

from bayescourse._compile import jitable
from bayescourse.trials.hybrid import ENGINES
from bayescourse.trials.kernels import hybrid, hybrid_loop
from bayescourse.trials.kernels.conditionals import step_tau2
from bayescourse.trials.kernels.densities import CONJUGATE
from bayescourse.trials.kernels.fast import sweep
from bayescourse.trials.kernels.fast.sweep import weigh_trials


def fast_without_jacobian():
    """Within this context, `bc.sample` leaves the Jacobian out of its joint move."""
    return patch.object(sweep, "run_fast", _wrong_fast())


def hybrid_with_wrong_tau_step():
    """Within this context, `bc.sample_hybrid` updates tau wrongly.

    Under a Gamma prior it adds k to the shape in place of k/2. Under any other
    prior it steps in log(tau) without the Jacobian.
    """
    return patch.dict(ENGINES, numba=_wrong_hybrid())


@jitable
def _weigh_without_jacobian(states, chart, prior, to):
    return weigh_trials(states, chart, prior, to)[0], 0.0


@jitable
def _wrong_draw_tau2(rng, theta, mu, tau2, prior):
    k, squares = len(theta), 0.0
    for effect in theta:
        squares += (effect - mu) ** 2
    if (
        prior.tau_family != CONJUGATE
    ):  # losing the Jacobian, tau, is like one more 1/tau
        return step_tau2(rng, k + 1, squares, tau2, prior)
    rate = prior.precision_rate + squares / 2
    return rate / rng.standard_gamma(prior.precision_shape + k)


@cache
def _wrong_fast():
    sweeps = _rewired(sweep.run_sweeps, weigh_trials=_weigh_without_jacobian)
    return numba.njit(sweeps, error_model="numpy")


@cache
def _wrong_hybrid():
    sweeps = jitable(_rewired(hybrid.run_hybrid, draw_tau2=_wrong_draw_tau2))
    run = _rewired(hybrid_loop.run_loop, run_hybrid=sweeps)
    return numba.njit(run, error_model="numpy")


def _rewired(function, **helpers):
    """Copy a function so that it calls other helpers. The original is untouched."""
    assert set(helpers) <= set(function.__code__.co_names)
    return FunctionType(function.__code__, function.__globals__ | helpers)
