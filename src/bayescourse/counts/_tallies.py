"""Draw the index of dispersion of many counts, without drawing each count.

For counts y with exposures x, Pearson's statistic is Σ(y²/x) Σx / Σy − Σy. Among
counts of one exposure, it matters only how many take each value, and those tallies
are multinomial. So similar exposures are put in a band, and given its mean exposure.

That leaves out which of a band's exposures each event falls on. Normal noise puts it
back, so that the statistic keeps its mean and variance. It is 0 if they are all equal.
"""

import numpy as np
from scipy import special

from bayescourse._checks import Floats, Ints
from bayescourse._progress import progress

MANY_COUNTS = 2000
MANY_EVENTS = 200  # With fewer, what the bands leave out is far from normal.
BANDS = 40
BAND_COST = 200  # A band takes about as long to draw as this many counts.
LARGE_MEAN = 100  # Stretched, this Poisson gives a larger one's index to 0.3% in sd.


def will_do(rates: Floats, exposure: Floats) -> bool:
    """Say whether tallies would be quicker than single counts, and as good."""
    if np.ptp(exposure) and rates.mean() * exposure.sum() < MANY_EVENTS:
        return False
    return len(exposure) > max(MANY_COUNTS, BAND_COST * _bands(rates, exposure).max())


def draw_indices(rates: Floats, exposure: Floats, rng: np.random.Generator) -> Floats:
    """Return the index of one simulated data set for each rate."""
    sizes, x, scatter = _describe(_bands(rates, exposure), exposure)
    events, squares = np.empty((2, len(rates), len(x)))
    for r, rate in enumerate(progress(rates, "replicates")):
        y, probabilities = _poisson_table(rate * x[:, np.newaxis])
        tallies = rng.multinomial(sizes, probabilities)
        events[r], squares[r] = np.vecdot(tallies, y), np.vecdot(tallies, y**2)
    squares += rng.normal(0, scatter * np.sqrt(events))
    total = events.sum(axis=1)
    pearson = squares @ (exposure.sum() / x) / total.clip(min=1) - total
    return np.where(total > 0, pearson / (len(exposure) - 1), 1)


def _poisson_table(means: Floats) -> tuple[Floats, Floats]:
    """Return the values that a count can take and their probabilities, by its mean."""
    capped = np.minimum(means, LARGE_MEAN)
    values = np.arange(int(capped.max() + 7 * np.sqrt(capped.max()) + 10))
    log_pmf = values * np.log(capped) - special.gammaln(values + 1)
    stretched = means + (values - capped) * np.sqrt(means / capped)
    return stretched, special.softmax(log_pmf, axis=1)


def _bands(rates: Floats, exposure: Floats) -> Ints:
    """Number each count's band. Bands are even on a log scale, up to `LARGE_MEAN`."""
    logs = np.log(np.minimum(rates.mean() * exposure, LARGE_MEAN))
    places = np.round(BANDS * (logs - logs.min()) / (np.ptp(logs) or 1))
    return np.unique(places, return_inverse=True)[1]


def _describe(band: Ints, exposure: Floats) -> tuple[Ints, Floats, Floats]:
    """Return each band's size, its mean exposure, and the sd of an event's mean / x."""
    sizes = np.bincount(band)
    means = np.array([exposure[band == b].mean() for b in range(len(sizes))])
    ratios = exposure / means[band]  # An event falls on a count in this proportion.
    return sizes, means, np.sqrt(np.bincount(band, (1 - ratios) ** 2 / ratios) / sizes)
