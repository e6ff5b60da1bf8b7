"""The fast sampler's parts: its noise, its moves, its chart and its vector code."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from validation.agreement import LIMIT
from validation.tables import HARD, PRIORS, REAL

import bayescourse as bc
from bayescourse.trials.diagnostics import effective_size
from bayescourse.trials.kernels.chain import empty_storage
from bayescourse.trials.kernels.fast import moves, sweep
from bayescourse.trials.kernels.fast.chain import FastChain
from bayescourse.trials.kernels.fast.chart import locate, make_chart

PRIOR = bc.Priors().values()
quick = settings(derandomize=True, max_examples=60, deadline=None)


@pytest.fixture(scope="module")
def chart():
    return make_chart(REAL["catheters"].to_array(), PRIOR)


def fills_the_cube_evenly(first, second, log_u):
    """Test the three together, with narrow bins in their tails."""
    edges = np.array([0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1])
    points = stats.norm.cdf(first), stats.norm.cdf(second), np.exp(log_u)
    found, _ = np.histogramdd(points, [edges] * 3)
    expected = len(first) * np.einsum("i,j,k", *[np.diff(edges)] * 3)
    return stats.chisquare(found.ravel(), expected.ravel()).pvalue > 1e-4


def test_noise_is_two_normals_and_a_uniform_all_independent():
    rng = np.random.Generator(np.random.SFC64(1))
    first, second, log_u = moves.draw_noise(rng, 2_000_001)
    assert len(first) >= 2_000_001
    assert fills_the_cube_evenly(first, second, log_u)
    assert fills_the_cube_evenly(first[::2], first[1::2], log_u[1::2])  # share a word
    assert not fills_the_cube_evenly(first * 1.01, second, log_u)
    assert not fills_the_cube_evenly(first, second, -(first**2 + second**2) / 2)


@pytest.mark.parametrize("word", [0, 2**64 - 1])
def test_noise_is_finite_at_the_ends_of_the_generators_range(word):
    class Stuck:
        def random_raw(self, shape):
            return np.full(shape, word, np.uint64)

    Stuck.bit_generator = Stuck()
    assert np.isfinite(moves.draw_noise(Stuck, 4)).all()


@quick
@given(
    st.just(moves.WALK) | st.floats(0, 0.9).map(moves.overshoot),
    st.tuples(*[st.floats(-4, 4)] * 4),
)
def test_a_move_carries_its_hastings_correction(move, numbers):
    old, (share, sd) = np.array(numbers[:2]), move
    *new, needed = moves.propose(move, *old, moves.Noise(*numbers[2:], -1.0))
    forward = stats.norm.logpdf(new, share * old, sd).sum()
    backward = stats.norm.logpdf(old, share * np.array(new), sd).sum()
    assert needed == pytest.approx(-1 + forward - backward, abs=1e-9)


def test_the_charts_jacobian_is_that_of_its_map(chart):
    def mu_and_log_tau(z):
        point, _ = locate(chart, PRIOR, *z)
        return np.array([point.mu, np.log(point.tau)])

    excess = []
    for z in np.random.default_rng(1).uniform(-6, 6, (200, 2)):  # past both ends too
        slopes = [mu_and_log_tau(z + h) - mu_and_log_tau(z) for h in 1e-7 * np.eye(2)]
        point, _ = locate(chart, PRIOR, *z)
        excess.append(np.log(point.jacobian / np.linalg.det(slopes)))
    assert np.ptp(excess) < 1e-5


@quick
@given(st.integers(2, 64), st.lists(st.integers(1, 70), min_size=1, max_size=6))
def test_walks_keep_their_rhythm_however_the_draws_are_batched(chart, every, batches):
    chain = FastChain(np.random.default_rng(1), PRIOR, chart)
    chain.walk_every = every
    walks = np.concatenate([chain._next_walks(draws) for draws in batches])
    expected = []
    for draw in range(sum(batches)):
        expected += [True, False] if draw % every == 0 else [False]
    assert walks.tolist() == expected


@pytest.mark.parametrize("prior", PRIORS)
def test_vector_code_gives_the_draws_of_the_numpy_code(prior, monkeypatch):
    def fit():
        options = {"draws": 150, "warmup": 50, "chains": 1, "rng": 1}
        return bc.sample(REAL["catheters"], PRIORS[prior], **options)

    compiled = fit()
    monkeypatch.setattr(sweep, "run_fast", sweep.run_sweeps)
    plain = fit()  # NumPy scales the noise before it leaves single precision
    np.testing.assert_allclose(compiled.to_frame(), plain.to_frame(), atol=1e-5)
    np.testing.assert_equal(compiled.acceptance, plain.acceptance)


def test_overshooting_shrinks_the_error_of_a_mean_by_as_much_as_the_ess_says():
    trials, runs = REAL["beta_blockers"], 300
    exact = bc.exact_posterior(trials).marginal("mu")
    fits = [bc.sample(trials, draws=250, per_trial=False, rng=s) for s in range(runs)]
    squares = np.mean([(fit.mu.mean() - exact.mean) ** 2 for fit in fits])
    true_ess = exact.sd**2 / squares
    reported = np.median([effective_size(fit.mu) for fit in fits])
    assert true_ess > 1.5 * fits[0].mu.size
    assert abs(reported / true_ess - 1) < LIMIT * np.sqrt(2 / runs)


def test_leaps_hardly_overshoot_where_many_are_refused():
    chart = make_chart(HARD["no_treated_events"].to_array(), PRIOR)
    chain = FastChain(np.random.default_rng(1), PRIOR, chart)
    chain.advance(empty_storage((500,), 0), warming=True)
    share, _ = chain.leap
    assert abs(share) < 0.15 and chain.walk_every < 8
