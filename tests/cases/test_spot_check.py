import pytest
from scipy.stats import hypergeom

from detectcore import DetectcoreError
from detectcore.cases.spot_check import SpotCheck, draw
from tests.cases.scenes import background, findings_of, log_of, names


def judged(answers, population=200):
    sample = names("user", len(answers))
    check = SpotCheck("auto", 0.5, 0, population, sample)
    for user, answer in zip(sample, answers, strict=True):
        check = check.answered(user, sure=answer is not None)
    return check, {user: answer for user, answer in zip(sample, answers, strict=True) if answer is not None}


def estimate(answers, population=200):
    check, labels = judged(answers, population)
    return check.estimate(labels)


def test_the_sample_is_drawn_from_flagged_users_without_a_label():
    log, suspects = log_of(background()), names("user", 30)
    result = findings_of(log, suspects, {"user0": True, "user1": False}).result
    samples = [draw(result, 10, seed) for seed in range(30)]
    assert {(check.population, len(set(check.sample))) for check in samples} == {(28, 10)}
    assert {user for check in samples for user in check.sample} == set(suspects[2:])
    with pytest.raises(DetectcoreError, match="no one to sample"):
        draw(findings_of(log, []).result, 10)


@pytest.mark.parametrize("real", [0, 30, 100, 170, 199])
def test_the_interval_covers_the_truth_95_times_in_100(real):
    intervals = [estimate([True] * hits + [False] * (12 - hits)) for hits in range(13)]
    covering = [hits for hits, each in enumerate(intervals) if each.low <= real / 200 <= each.high]
    assert hypergeom.pmf(covering, 200, real, 12).sum() >= 0.95


def test_a_large_population_gives_the_binomial_interval():
    found = estimate([True] * 18 + [False] * 2, population=100_000)
    assert (found.precision, found.low, found.high) == pytest.approx((0.9, 0.683, 0.988), abs=0.001)


def test_judging_everyone_leaves_no_doubt():
    found = estimate([True] * 7 + [False] * 3, population=10)
    assert (found.low, found.high) == (0.7, 0.7)


def test_unsure_answers_widen_the_interval_both_ways():
    unsure = estimate([True] * 6 + [None] * 4)
    assert unsure.low == estimate([True] * 6 + [False] * 4).low
    assert unsure.high == estimate([True] * 10).high


def test_labels_from_elsewhere_are_no_answers():
    check = SpotCheck("auto", 0.5, 0, 50, names("user", 5))
    confirmed_in_bulk = dict.fromkeys(names("user", 50), True)
    assert check.estimate(confirmed_in_bulk) is None
    assert check.answered("user0", sure=True).estimate(confirmed_in_bulk).judged == 1


def test_an_undone_answer_is_asked_again():
    check, labels = judged([True, False, True])
    check = SpotCheck.from_json(check.to_json())
    assert check.next_user(labels) is None
    del labels["user1"]
    assert check.next_user(labels) == "user1"
    assert check.estimate(labels).judged == 1
