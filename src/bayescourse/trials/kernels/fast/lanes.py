"""The fast sampler's memory: trials in blocks of eight, one array per quantity.

A processor can work on several lanes of a block in one instruction. Spare lanes hold
empty trials, which no move can affect.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np

from bayescourse._checks import Floats
from bayescourse._compile import once_numba_is_imported

LANES = 8
Block: TypeAlias = Any
Blocks: TypeAlias = np.ndarray
F = TypeVar("F", bound=Callable[..., None])


def _block_type(*fields: str) -> np.dtype:
    lanes = [(name, float, (LANES,)) for name in fields]
    return np.dtype((np.record, lanes), align=True)


# What no move changes: the counts, and their Gaussian stand-in at one anchor.
FIXED = _block_type(
    *("rit", "nit", "ric", "nic"),
    *("precision", "pull", "baseline", "tilt", "spread"),
)
STATE = _block_type(
    *("z_theta", "z_gamma"),  # the chain's position
    *("theta", "gamma", "log_density"),  # what follows from it
    *("new_theta", "new_gamma", "new_log_density", "new_jacobian"),  # after a leap
    "accepted",
)


def pack(counts: Floats, gaussians: Floats) -> Blocks:
    """Return `FIXED` blocks by anchor, from Gaussians by anchor, trial and field."""
    anchors, k, fields = gaussians.shape
    padded = np.zeros((anchors, k + -k % LANES, len(counts) + fields))
    padded[:, :k, : len(counts)] = counts.T
    padded[:, :k, len(counts) :] = gaussians
    padded[:, k:, -1] = 1  # an empty trial's spread, which enters a logarithm
    by_block = padded.reshape(anchors, -1, LANES, padded.shape[-1]).swapaxes(2, 3)
    return by_block.reshape(anchors, -1).view(FIXED)


def jitable_across_lanes(function: F) -> F:
    """Leave a function of blocks as NumPy code, and let compiled code call it too.

    It may do arithmetic, call `np.where` and assign to fields, but not branch.
    """

    def register() -> None:
        from bayescourse.trials.kernels.fast.vectors import compile_as_vectors

        compile_as_vectors(function)

    once_numba_is_imported(register)
    return function
