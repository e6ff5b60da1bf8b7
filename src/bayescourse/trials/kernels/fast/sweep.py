"""The fast sampler's sweep: move each trial, then leap with mu and tau."""

import numpy as np
from numpy.typing import NDArray

from bayescourse._compile import compiled_lean, jitable_inline
from bayescourse.trials.kernels.chain import Storage
from bayescourse.trials.kernels.densities import PriorValues
from bayescourse.trials.kernels.fast import place
from bayescourse.trials.kernels.fast.chart import Chart, Point, locate
from bayescourse.trials.kernels.fast.lanes import (
    LANES,
    Block,
    Blocks,
    jitable_across_lanes,
)
from bayescourse.trials.kernels.fast.moves import FRESH, WALK, Move, Noise, propose


@jitable_across_lanes
def move_trials(
    state: Block, block: Block, prior: PriorValues, at: Point, move: Move, noise: Noise
) -> None:
    """Offer each trial in a block new z-scores."""
    z_theta, z_gamma, needed = propose(move, state.z_theta, state.z_gamma, noise)
    theta, gamma, log_density, _ = place(block, prior, at.mu, at.tau, z_theta, z_gamma)
    accept = needed < log_density - state.log_density
    state.z_theta = np.where(accept, z_theta, state.z_theta)
    state.z_gamma = np.where(accept, z_gamma, state.z_gamma)
    state.theta = np.where(accept, theta, state.theta)
    state.gamma = np.where(accept, gamma, state.gamma)
    state.log_density = np.where(accept, log_density, state.log_density)
    is_fresh = 1 - move[0]  # walks are not counted
    state.accepted = state.accepted + np.where(accept, is_fresh, 0)


@jitable_across_lanes
def carry_trials(state: Block, block: Block, prior: PriorValues, to: Point) -> None:
    """Find where a block's z-scores would put its trials at another mu and tau."""
    state.new_theta, state.new_gamma, state.new_log_density, state.new_jacobian = place(
        block, prior, to.mu, to.tau, state.z_theta, state.z_gamma
    )


@jitable_across_lanes
def settle_trials(state: Block) -> None:
    """Keep the places that `carry_trials` found."""
    state.theta, state.gamma = state.new_theta, state.new_gamma
    state.log_density = state.new_log_density


@jitable_inline
def weigh_trials(
    states: Blocks, chart: Chart, prior: PriorValues, to: Point
) -> tuple[float, float]:
    """Carry every trial to a point. Return their log gain, and the log Jacobian."""
    gain, jacobian, log_jacobian = 0.0, to.jacobian, 0.0
    for b in range(len(states)):
        state = states[b]
        carry_trials(state, chart.blocks[to.anchor, b], prior, to)
        for j in range(LANES):
            gain += state.new_log_density[j] - state.log_density[j]
            jacobian *= state.new_jacobian[j]
        log_jacobian += np.log(jacobian)  # before the product can underflow
        jacobian = 1.0
    return gain, log_jacobian


@jitable_inline
def record(out: Storage, draw: int, states: Blocks, at: Point) -> None:
    """Write one draw into its place."""
    out.mu[draw], out.tau[draw] = at.mu, at.tau
    thetas, gammas = out.theta[draw], out.gamma[draw]
    for b in range(len(states)):
        state, first = states[b], b * LANES
        for j in range(LANES):
            if first + j < len(thetas):
                thetas[first + j], gammas[first + j] = state.theta[j], state.gamma[j]


def run_sweeps(
    noise: Noise,
    walks: NDArray[np.bool_],
    leap: Move,
    prior: PriorValues,
    chart: Chart,
    states: Blocks,
    at: Point,
    outer: float,
    out: Storage,
) -> tuple[Point, float, int]:
    """Make one sweep for each of `walks`. Return `at`, `outer` and the leaps accepted.

    Each sweep takes `noise` for one move of mu and tau, and then for each trial's.
    `outer` is the part of the log density that no move of one trial can change.
    A sweep of random walks fills no row of `out`. It frees a chain that is stuck in
    a tail where the approximation seldom goes.
    """
    firsts, seconds, log_us = noise
    draw = leaps = 0
    for sweep in range(len(walks)):
        walk, i = walks[sweep], sweep * (chart.k + 1)
        move, own = WALK if walk else leap, Noise(firsts[i], seconds[i], log_us[i])
        z_mu, z_tau, needed = propose(move, at.z_mu, at.z_tau, own)
        to, log_prior = locate(chart, prior, z_mu, z_tau)
        for b in range(len(states)):
            j = slice(i + 1 + b * LANES, i + 1 + (b + 1) * LANES)
            lanes = Noise(firsts[j], seconds[j], log_us[j])
            block = chart.blocks[at.anchor, b]
            move_trials(states[b], block, prior, at, WALK if walk else FRESH, lanes)
        gain, log_jacobian = weigh_trials(states, chart, prior, to)
        if needed < gain + log_prior + log_jacobian - outer:
            for b in range(len(states)):
                settle_trials(states[b])
            at, outer, leaps = to, log_prior + log_jacobian, leaps + (not walk)
        if not walk:
            record(out, draw, states, at)
            draw += 1
    return at, outer, leaps


run_fast = compiled_lean(run_sweeps, nogil=True)
