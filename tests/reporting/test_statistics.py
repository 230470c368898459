import numpy as np
import pytest
from scipy import signal, stats

from refold.reporting.statistics import (
    Interval,
    block_bootstrap_variance,
    count_interval,
    difference,
    geometric_interval,
    interval,
    interval_over_objects,
    interval_over_weeks,
    log_slopes,
    survive_holm,
)


def ends(found):
    return found.low, found.high


def test_over_seeds_it_is_the_t_interval():
    values = [0.3, 0.1, 0.4, 0.15, 0.9]
    found = interval(values)
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


def test_one_seed_bounds_nothing():
    assert (interval([1.0]).low, interval([np.arange(50)]).high) == (-np.inf, np.inf)


def test_the_closed_form_equals_resampling_blocks():
    rng = np.random.default_rng(0)
    series = np.cumsum(rng.normal(size=48))
    draws = (rng.integers(48, size=(40_000, 6, 1)) + np.arange(8)) % 48
    resampled = series[draws].mean(axis=(1, 2)).var()
    assert block_bootstrap_variance(series, 8) == pytest.approx(resampled, rel=0.03)


@pytest.mark.parametrize("n_weeks", [49, 161])
def test_coverage_when_weeks_are_correlated_and_shared_by_seeds(n_weeks):
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        weeks = signal.lfilter([1], [1, -0.4], rng.normal(size=n_weeks))
        table = weeks + rng.normal(0, 0.05, (5, 1)) + rng.normal(size=(5, n_weeks))
        both, seeds_only = interval(table), interval(table.mean(axis=1))
        covered.append([found.low < 0 < found.high for found in (both, seeds_only)])
    with_weeks, without = np.mean(covered, axis=0)
    assert 0.93 < with_weeks < 0.995 and without < 0.8


def test_log_slopes():
    x = np.array([2, 4, 8])
    np.testing.assert_allclose(log_slopes(x, np.column_stack([3 * x**2, 1 / x])), [2, -1])


def test_the_p_value_is_the_t_tests():
    values = [0.3, 0.1, 0.4, 0.15, 0.9]
    assert interval(values).p_value(0.1) == pytest.approx(stats.ttest_1samp(values, 0.1).pvalue)


def test_a_count_of_zero_has_an_interval_above_it():
    found = count_interval(0, 49, seeds=5)
    assert (found.low, found.high) == (0, pytest.approx(1 - 0.025 ** (1 / 49)))


def test_holm_stops_at_the_first_test_that_fails():
    assert survive_holm([0.04, 0.001, 0.03, 0.012]) == [False, True, False, True]


def test_holms_levels_loosen_from_the_smallest_p_value_on():
    assert survive_holm([0.049, 0.016, 0.024]) == [True] * 3
    assert survive_holm([0.049, 0.017, 0.024]) == [False] * 3


def test_a_geometric_interval_is_the_t_interval_of_the_logs():
    found, logs = geometric_interval([1, 10, 100]), stats.ttest_1samp([0, 1, 2], 0)
    assert found.mean == pytest.approx(10)
    assert np.log10(ends(found)) == pytest.approx(tuple(logs.confidence_interval()))


def test_a_percentage_is_cut_to_its_range_and_still_pairs():
    shares, others = [0.1, 0.9], [0.2, 0.6]
    found = interval(shares).as_percent()
    assert (found.low, found.mean, found.high) == (0, 50, 100)
    assert difference(found, interval(others).as_percent()).mean == pytest.approx(10)


def test_each_end_of_an_uneven_interval_has_a_p_value_of_five_per_cent():
    uneven = Interval(1, 0.5, 4, seeds=5, freedom=4)
    assert [uneven.p_value(end) for end in ends(uneven)] == pytest.approx([0.05, 0.05])
    assert [interval([2, 2]).p_value(value) for value in (2, 3)] == [1, 0]


def test_shared_objects_that_all_seeds_agree_on_give_the_t_interval_over_objects():
    objects = np.arange(40.0)
    expected = stats.ttest_1samp(objects, 0)
    found = interval_over_objects([objects, objects])
    assert ends(found) == pytest.approx(tuple(expected.confidence_interval()))
    assert found.freedom == expected.df


def test_few_weeks_take_shorter_blocks_and_single_weeks_give_the_t_interval():
    weeks = [0.3, 0.1, 0.4, 0.15, 0.9, 0.2]
    expected = stats.ttest_1samp(weeks, 0).confidence_interval()
    assert ends(interval_over_weeks(weeks)) == pytest.approx(tuple(expected))


def test_a_difference_is_paired_over_the_seeds_that_both_have():
    after, before = [0.5, 0.9, 0.1, 7.0], [0.4, 0.7, 0.05]
    expected = stats.ttest_rel(after[:3], before).confidence_interval()
    assert ends(difference(interval(after), interval(before))) == pytest.approx(tuple(expected))


def test_a_difference_is_unbounded_if_either_side_has_one_seed_that_matters():
    weeks = np.arange(12.0)
    fixed, trained = interval_over_weeks(weeks), interval([weeks**2])
    assert ends(difference(trained, fixed)) == (-np.inf, np.inf)
    assert ends(difference(fixed, fixed)) == (0, 0)


def test_an_unpaired_difference_adds_opposite_half_widths_in_quadrature():
    found = difference(Interval(10, 7, 15, seeds=5), Interval(1, -11, 5, seeds=5))
    assert (found.low, found.mean, found.high) == (9 - 5, 9, 9 + 13)


def test_a_run_that_diverged_bounds_nothing():
    assert ends(interval([0.1, np.nan, 0.2])) == (-np.inf, np.inf)
