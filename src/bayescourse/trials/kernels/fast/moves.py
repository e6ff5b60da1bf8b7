"""The fast sampler's proposals: how z-scores move, and the noise that moves them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bayescourse._compile import jitable
from bayescourse.trials.kernels.densities import Values

# A move keeps a share of each z-score, and adds noise: (share, the noise's sd).
Move = tuple[float, float]
FRESH = 0.0, 1.0
WALK = 1.0, 1.5


def overshoot(share: float) -> Move:
    """Return a move that tends to cross the middle, so that errors partly cancel."""
    return -share, math.sqrt(1 - share**2)


class Noise(NamedTuple):
    """What a move needs: two standard normals, and the log of a uniform."""

    first: Values
    second: Values
    log_u: Values


def draw_noise(rng: Generator, size: int) -> Noise:
    """Draw noise for at least `size` moves, by the Box-Muller method.

    This works in single precision, where NumPy's log, sin and cos are quickest.
    """
    bits = rng.bit_generator.random_raw((3, (size + 1) // 2)).view(np.uint32)
    uniforms = bits.astype(np.float32)
    uniforms += 0.5
    uniforms *= 2.0**-32
    radius, angle = np.sqrt(-2 * np.log(uniforms[0])), 2 * np.pi * uniforms[1]
    return Noise(radius * np.cos(angle), radius * np.sin(angle), np.log(uniforms[2]))


@jitable
def propose(
    move: Move, first: Values, second: Values, noise: Noise
) -> tuple[Values, Values, Values]:
    """Move two z-scores. Return them, and the log gain needed to accept them."""
    share, sd = move
    new_first = share * first + sd * noise.first
    new_second = share * second + sd * noise.second
    # The move is in detailed balance with a normal distribution of this precision.
    precision = (1 - share * share) / (sd * sd)
    before = first * first + second * second
    after = new_first * new_first + new_second * new_second
    return new_first, new_second, noise.log_u + precision / 2 * (before - after)
