"""Every interval that is printed covers the truth at least 93 times in 100."""

import functools

import numpy as np
import pytest
import scipy.stats

from agents import review
from agents.arena import Contest, compare, interval, run
from agents.arena.estimate import Estimate, across_runs, by_cluster
from agents.arena.shards import joined_games

TRIALS = 1000
SIZES = (1, 5, 20, 50, 200)


def estimate_of(totals, counts):
    estimate = Estimate()
    estimate.add(totals, counts)
    return estimate


def coverage(totals, counts, size, figure_of):
    """Of the intervals that are given, for samples of a population of clusters."""
    truth, rng = totals.sum() / counts.sum(), np.random.default_rng(size)
    samples = rng.integers(len(totals), size=(TRIALS, size))
    figures = [figure_of(estimate_of(totals[each], counts[each])) for each in samples]
    given = [each["low"] <= truth <= each["high"] for each in figures if each["low"] is not None]
    return np.mean(given) if len(given) > TRIALS / 5 else None


@functools.cache
def real_deals():
    parts = []
    run(Contest(("random", "heuristic"), stats=True), 600, on_games=lambda _, x: parts.append(x))
    games = joined_games(parts)
    seated = games.seating == 0
    figures = {
        "reward": (games.rewards, seated),
        "as dealer": (games.rewards, seated & (games.roles == 0)),
        "points from the bottom": (games.counts["bottom_points"], seated),
        "the others' win rate": (games.rewards > 0, ~seated),
        "the others' swap rate": (games.counts["swapped"], ~seated),
    }
    return {
        name: (by_cluster(games.number, values * counted), by_cluster(games.number, counted))
        for name, (values, counted) in figures.items()
    }


@pytest.mark.parametrize("size", SIZES)
def test_the_figures_of_real_deals(size):
    for name, (totals, counts) in real_deals().items():
        method = Estimate.share if "rate" in name else Estimate.summary
        found = coverage(totals, counts, size, method)
        assert (found is None and size < 200) or found >= 0.93, name


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("chance", [0.014, 0.1])
def test_rare_events_of_which_one_may_bring_several(chance, size):
    rng = np.random.default_rng(0)
    totals, counts = (rng.random(5000) < chance) * rng.choice([1, 1, 4], 5000), np.full(5000, 4)
    assert coverage(totals, counts, size, Estimate.share) >= 0.93
    found = coverage(totals, counts, size, lambda each: each.summary(lowest=0))
    assert found >= 0.93 if size >= 50 else found is None


@pytest.mark.parametrize("size", [20, 200])
def test_values_of_ones_own_that_are_skewed_as_losses_are(size):
    losses = np.random.default_rng(0).exponential(size=(2, TRIALS, size))
    figures = map(interval, losses[0] - losses[1] / 3)
    assert np.mean([each["low"] <= 2 / 3 <= each["high"] for each in figures]) >= 0.93
    assert interval(losses[0, 0, :19])["low"] is None is interval([])["mean"]


@pytest.mark.parametrize("runs", [2, 5])
def test_a_few_runs(runs):
    figures = map(across_runs, np.random.default_rng(0).normal(size=(2000, runs)).tolist())
    assert 0.93 < np.mean([each["low"] < 0 < each["high"] for each in figures]) < 0.97


@pytest.mark.parametrize(("runs", "matches"), [(2, 50), (3, 10), (5, 10), (10, 10), (10, 50)])
@pytest.mark.parametrize("chance", [0.9, 0.986])
def test_runs_that_win_nearly_every_match(chance, runs, matches):
    rates = np.random.default_rng(0).binomial(matches, chance, (TRIALS, runs)) / matches
    given = [each for each in map(across_runs, rates.tolist()) if each["low"] is not None]
    assert np.mean([each["low"] <= chance <= each["high"] for each in given]) >= 0.93


@pytest.mark.parametrize("differing", [0.03, 0.1, 0.5])
def test_the_noise_that_a_review_prints_beside_a_mistake(differing):
    rng = np.random.default_rng(0)
    gaps = (rng.random(5000) < differing) * rng.choice([-2.0, -1, 1, 1, 1, 2, 2, 3, 5], 5000)
    covered = []
    for sample in rng.choice(gaps, (TRIALS, review.FIRST_SAMPLES + review.MORE_SAMPLES)):
        gap = review.Gap.between(sample[: review.FIRST_SAMPLES], 0)
        if abs(gap.loss) > gap.error:  # as the review decides whether to play on
            gap = review.Gap.between(sample, 0)
        if gap.verdict != "close":
            covered.append(abs(gap.loss - gaps.mean()) <= review.CLEAR * gap.error)
    assert len(covered) > 100 and np.mean(covered) >= 0.93


@pytest.mark.parametrize("share", [0, 0.005, 0.1, 1])
def test_a_mean_reward_of_200_deals_has_an_interval_within_a_tenth_of_students(share):
    totals = real_deals()["reward"][0][:200] * (np.arange(200) < 200 * share)
    figure = estimate_of(totals, np.ones(200)).summary(always=True)
    margin = scipy.stats.t.ppf(0.975, 199) * scipy.stats.sem(totals)
    assert figure["low"] <= totals.mean() - margin + 1e-9
    assert figure["high"] >= totals.mean() + margin - 1e-9
    assert figure["high"] - figure["low"] <= 2.2 * margin + 1e-9


def test_ten_wins_in_ten_matches_do_not_prove_that_all_are_won():
    report = compare("heuristic", "random", matches=10, rules="classic", team=True)
    exact = scipy.stats.binomtest(10, 10).proportion_ci()
    rate = report["players"][0]["match_win_rate"]
    assert rate == pytest.approx({"mean": 1, "low": exact.low, "high": 1})
    assert report["low"] is None
