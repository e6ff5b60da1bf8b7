"""Run Markov chains side by side, in short stretches that can be interrupted."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from typing import Protocol

import numpy as np
from numpy.random import SFC64, Generator, SeedSequence

from bayescourse import _checks, _progress
from bayescourse._checks import Floats, Seed
from bayescourse.trials.fit import Fit
from bayescourse.trials.kernels.chain import Storage, empty_storage
from bayescourse.trials.priors import Priors
from bayescourse.trials.table import Trials


class Chain(Protocol):
    """What each sampler provides for one chain."""

    def stretch(self, warming: bool) -> int:
        """Return how many draws to make before the next chance to stop."""

    def advance(self, out: Storage, warming: bool) -> None:
        """Make one draw for each row of `out`."""

    def accepted(self) -> dict[str, Floats]:
        """Count the proposals accepted since warm-up, by kind of move."""


def run_chains(
    start: Callable[[list[Generator]], list[Chain]],
    trials: Trials,
    priors: Priors,
    *,
    draws: int,
    warmup: int,
    chains: int,
    rng: Seed,
    per_trial: bool,
    threads: int | None,
    progress: bool,
    sampler: str,
    held: tuple[str, ...] = (),
) -> Fit:
    """Check a request, `start` a chain on each stream of random numbers, and run."""
    draws = _checks.whole("draws", draws, 10)
    warmup = _checks.whole("warmup", warmup)
    chains = _checks.whole("chains", chains, 1, 1000)
    threads = (
        os.cpu_count() if threads is None else _checks.whole("threads", threads, 1)
    )
    out = _allocate(chains, draws, len(trials) if per_trial else 0)
    # Each chain has a stream of its own, so the number of threads changes nothing.
    root = SeedSequence(_checks.generator(rng).integers(2**63, size=2))
    *seeds, spare = root.spawn(chains + 1)
    running = start([Generator(SFC64(seed)) for seed in seeds])
    if chains * (warmup + draws) <= running[0].stretch(warming=False):
        threads = 1  # too brief to repay any more
    _run(running, out, warmup, threads, progress)
    counts = [chain.accepted() for chain in running]
    return Fit(
        trials,
        priors,
        mu=out.mu,
        tau=out.tau,
        theta=out.theta if per_trial else None,
        gamma=out.gamma if per_trial else None,
        acceptance={
            move: np.sum([each[move] for each in counts], axis=0) / (chains * draws)
            for move in counts[0]
        },
        sampler=sampler,
        held=held,
        _seed=spare,
    )


def _allocate(chains: int, draws: int, columns: int) -> Storage:
    advice = "Lower draws= or chains=" + (
        ", or pass per_trial=False." if columns else "."
    )
    _checks.fits_in_memory("The draws", 8 * chains * draws * (3 + 2 * columns), advice)
    return empty_storage((chains, draws), columns)


def _run(
    chains: list[Chain], out: Storage, warmup: int, threads: int | None, progress: bool
) -> None:
    def advance(c: int, first: int, last: int, warming: bool) -> None:
        rows = Storage(*(array[c, first:last] for array in out))
        chains[c].advance(
            empty_storage((last - first,), 0) if warming else rows, warming
        )

    with ThreadPoolExecutor(threads) as pool:
        each = map if threads == 1 else pool.map
        for warming, length in (True, warmup), (False, out.mu.shape[1]):
            firsts = range(0, length, chains[0].stretch(warming))
            for first in (
                _progress.progress(firsts, "stretches") if progress else firsts
            ):
                last = min(first + firsts.step, length)
                span = repeat(first), repeat(last), repeat(warming)
                list(each(advance, range(len(chains)), *span))
