"""R-hat and ESS are ArviZ's, and whatever comes from failed chains says so."""

from dataclasses import replace

import numpy as np
import pytest
from arviz_stats.base import array_stats
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter
from validation.tables import HARD, REAL

import bayescourse as bc
from bayescourse.trials import diagnostics

SEVEN = REAL["beta_blockers"]


@pytest.fixture(scope="module")
def fit():
    return bc.sample(SEVEN, draws=1000, chains=3, rng=1)


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(
    st.integers(0, 1000),
    st.integers(2, 5),
    st.sampled_from([100, 501, 2000]),
    st.sampled_from([-0.6, 0, 0.5, 0.95, 0.999]),
    st.sampled_from([np.positive, np.exp, lambda x: x.round(1)]),
)
def test_diagnostics_equal_those_of_arviz(seed, chains, draws, correlation, shape):
    noise = np.random.default_rng(seed).standard_normal((chains, draws))
    x = shape(lfilter([(1 - correlation**2) ** 0.5], [1, -correlation], noise))
    expected = [
        array_stats.mcse(x, method="mean"),
        array_stats.ess(x, method="bulk"),
        array_stats.ess(x, method="tail", prob=(0.05, 0.95)),
        array_stats.rhat(x),
    ]
    np.testing.assert_allclose(diagnostics.diagnose(x), expected, rtol=1e-6)


def test_diagnostics_of_independent_draws(fit):
    noise = np.random.default_rng(1).standard_normal(fit.mu.shape)
    row = replace(fit, mu=noise).summary(per_trial=False).loc["mu"]
    assert [row.ess_bulk, row.ess_tail] == pytest.approx([3000, 3000], rel=0.2)
    assert row.mcse_mean == pytest.approx(3000**-0.5, rel=0.1)
    assert row.r_hat < 1.005 and row.trusted


@pytest.mark.parametrize(
    "spoil",
    [
        lambda mu: mu + [[0], [0], [0.1]],
        lambda mu: mu * [[1], [1], [3]],
        lambda mu: np.repeat(mu[:, :50], 20, axis=1),
        lambda mu: np.zeros_like(mu),
    ],
    ids=["one chain apart", "one chain wider", "sticky", "stuck"],
)
def test_bad_chains_are_not_trusted(fit, spoil):
    spoilt = replace(fit, mu=spoil(fit.mu))
    with pytest.warns(bc.UnreliableResultWarning, match="cannot be trusted for mu"):
        trusted = spoilt.summary().trusted
    # theta_new is drawn from mu, so it may fail too.
    assert not trusted["mu"] and trusted.drop(["mu", "theta_new"]).all()
    assert "cannot be trusted" in repr(spoilt) and "cannot be trusted" not in repr(fit)


def test_a_lone_chain_that_drifts_is_not_trusted():
    fit = bc.sample(SEVEN, draws=3001, chains=1, rng=1, per_trial=False)
    assert fit.summary().trusted.all()
    with pytest.warns(bc.UnreliableResultWarning):
        replace(fit, mu=fit.mu + np.linspace(0, 0.5, 3001)).summary()


@pytest.mark.parametrize(
    "report",
    [
        lambda fit: fit.odds_ratio(),
        lambda fit: fit.prediction_interval(),
        lambda fit: fit.risk_difference(0.1),
        lambda fit: fit.risk_ratio(0.1),
        lambda fit: fit.number_needed_to_treat(0.1, "bad"),
        lambda fit: fit.probability_of_benefit("bad"),
        lambda fit: fit.i_squared(),
        lambda fit: fit.marginal("theta", 0),
        lambda fit: bc.predictive_check(fit, draws=10),
    ],
)
@pytest.mark.filterwarnings("error")
def test_every_figure_from_failed_chains_comes_with_a_warning(fit, report):
    report(fit)
    failed = replace(fit, tau=fit.tau * [[1], [1], [3]])
    assert not failed.trusted and "cannot be trusted for tau" in failed.cautions[0]
    with pytest.warns(bc.UnreliableResultWarning, match="trusted for tau") as caught:
        report(failed)
    assert caught[0].filename == __file__


@pytest.mark.filterwarnings("error")
def test_one_trials_failed_chains_taint_that_trial_alone(fit):
    theta = fit.theta.copy()
    theta[0, :, 2] += 1
    spoilt = replace(fit, theta=theta)
    spoilt.marginal("theta", 1)
    with pytest.warns(bc.UnreliableResultWarning, match=SEVEN.labels[2]):
        spoilt.marginal("theta", 2)
    assert spoilt.cautions_about("theta", [0, 1]) == ()
    assert spoilt.cautions_about("gamma", [2]) == ()
    (caution,) = spoilt.cautions_about("theta", SEVEN.labels)
    assert f"trusted for theta[{SEVEN.labels[2]}]." in caution


def test_held_values_bring_no_caution_about_their_priors():
    assert bc.sample_hybrid(HARD["two_trials"], mu=0, tau2=0.1, rng=1).cautions == ()


@pytest.mark.parametrize(
    ("bulk", "tail", "r_hat", "verdict"),
    [
        (400, 400, 1.009, True),
        (399, 900, 1, False),
        (900, 399, 1, False),
        (900, 900, 1.01, False),
    ],
)
def test_each_limit_can_fail_a_parameter_by_itself(bulk, tail, r_hat, verdict):
    assert diagnostics.passes([0.1, bulk, tail, r_hat]) == verdict
