"""A chain of the fast sampler: where it starts, and how it tunes its moves."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from bayescourse._checks import Floats
from bayescourse.trials.kernels.chain import Storage
from bayescourse.trials.kernels.densities import PriorValues
from bayescourse.trials.kernels.fast import sweep
from bayescourse.trials.kernels.fast.chart import Chart, Point
from bayescourse.trials.kernels.fast.lanes import LANES, STATE
from bayescourse.trials.kernels.fast.moves import FRESH, draw_noise, overshoot

START_SD = 1.5  # of the first z-scores; the posterior's is about 1
MOVES_A_STRETCH = 2**21  # of single trials: a few hundredths of a second
MOVES_A_BATCH = 2**14  # their random numbers fit in the processor's cache
# Draws from one random walk to the next: fewest when leaps are often refused.
FIRST_WAIT, SHORTEST_WAIT, LONGEST_WAIT, WAIT_SCALE = 5, 2, 64, 0.3
# Overshooting helps only if the chart is well centred. It grows from nothing to its
# most as the share of leaps accepted rises between these rates.
MOST_OVERSHOOT, OVERSHOOT_RATES = 0.6, (0.75, 0.9)


class FastChain:
    """One chain of the fast sampler, started wider than the posterior."""

    def __init__(self, rng: Generator, prior: PriorValues, chart: Chart) -> None:
        self.rng, self.prior, self.chart = rng, prior, chart
        self.states = np.zeros(chart.blocks.shape[1], STATE)
        for name in "z_theta", "z_gamma":
            self.states[name] = rng.normal(0, START_SD, (len(self.states), LANES))
        # With no density to lose, the chain accepts its first walk from the centre.
        self.at, self.outer = Point(0.0, 0.0, 0.0, 1.0, 0, 1.0), -np.inf
        self.leap, self.leaps = FRESH, 0
        self.walk_every, self.until_walk = FIRST_WAIT, 0

    def stretch(self, warming: bool) -> int:
        """Return how many draws to make before the next chance to stop."""
        return 1 + MOVES_A_STRETCH // (self.chart.k + LANES)

    def advance(self, out: Storage, warming: bool) -> None:
        """Make one draw for each row of `out`."""
        batch = 1 + MOVES_A_BATCH // (self.chart.k + 1)
        for first in range(0, len(out.mu), batch):
            self._fill(Storage(*[array[first : first + batch] for array in out]))
        if warming:
            self._tune(len(out.mu))

    def accepted(self) -> dict[str, Floats]:
        """Count the proposals accepted since warm-up, by kind of move."""
        by_trial = self._accepted_by_trial()
        return {"mu and tau": np.array(self.leaps), "theta and gamma": by_trial}

    def _accepted_by_trial(self) -> Floats:
        return self.states["accepted"].ravel()[: self.chart.k]

    def _tune(self, draws: int) -> None:
        worst = min(self.leaps, self._accepted_by_trial().min()) / draws
        wait = SHORTEST_WAIT + WAIT_SCALE / max(1 - worst, 0.01) ** 2
        self.walk_every = int(min(wait, LONGEST_WAIT))
        share = np.interp(self.leaps / draws, OVERSHOOT_RATES, (0, MOST_OVERSHOOT))
        self.leap = overshoot(float(share))
        self.leaps = self.states["accepted"] = 0

    def _fill(self, out: Storage) -> None:
        walks = self._next_walks(len(out.mu))
        # Spare lanes read on past the last trial's noise.
        noise = draw_noise(self.rng, len(walks) * (self.chart.k + 1) + LANES)
        moves, position = (noise, walks, self.leap), (self.states, self.at, self.outer)
        self.at, self.outer, leaps = sweep.run_fast(
            *moves, self.prior, self.chart, *position, out
        )
        self.leaps += leaps

    def _next_walks(self, draws: int) -> NDArray[np.bool_]:
        """Say of each sweep whether it is a walk, until this many are not."""
        count = len(range(self.until_walk, draws, self.walk_every))
        walks = np.zeros(draws + count, bool)
        walks[self.until_walk :: self.walk_every + 1] = True
        self.until_walk = (self.until_walk - draws) % self.walk_every
        return walks
