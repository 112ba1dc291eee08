"""What every method promises, whatever it does inside."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from detectcore import DetectcoreError, Settings, detect, read_log, suggest
from detectcore.attacks.attack import Attack
from detectcore.attacks.honest import honest_log
from detectcore.attacks.plant import plant
from detectcore.cache import clear
from detectcore.lab.metrics import evaluate
from detectcore.log.model import DAY
from detectcore.methods.contract import UNLABELLED
from detectcore.methods.registry import METHODS
from tests.logs import build_log

pytestmark = pytest.mark.parametrize("method", METHODS)


@cache
def attacked():
    """An easy case for every method: tight groups, three targets each, and fillers drawn blindly."""
    planted = plant(honest_log(500, 500, seed=1), Attack("ran", groups=3, size=12, fillers=30), seed=1)
    genuine = planted.log.users[~planted.is_attacker]
    return planted, [user for group in planted.groups for user in group.members[:3]], list(genuine[:5])


@cache
def labels_for(method):
    """Three members of each group, five genuine users, and the answers to the method's own questions."""
    planted, attackers, genuine = attacked()
    asked = suggest(planted.log, method, n=10)
    return {user: user in planted.attackers for user in (*attackers, *genuine, *asked)}


@cache
def result_of(method):
    return detect(attacked()[0].log, method, labels_for(method))


def test_every_user_has_a_row_and_the_most_suspicious_come_first(method):
    result = result_of(method)
    users = result.users
    assert list(users.columns[:6]) == ["user", "score", "flagged", "group", "label", "reason"]
    assert sorted(users["user"]) == list(result.log.users)
    assert users["score"].is_monotonic_decreasing
    assert users["score"].between(0, 1).all()
    assert users["model_score"].between(0, 1).all()
    assert (users["flagged"] == (users["score"] >= 0.5)).all()
    assert (users["method"] == method).all()
    assert not result.assessment.score[~result.assessment.assessed].any()


def test_groups_and_items_describe_flagged_users(method):
    result = result_of(method)
    members = {member for group in result.groups["members"] for member in group}
    assert members
    assert members <= set(result.flagged_users["user"])
    assert set(result.items["item"]) == {item for targets in result.groups["targets"] for item in targets}


def test_it_finds_an_easy_attack(method):
    found = evaluate(result_of(method), attacked()[0].attackers)
    assert found.precision >= 0.8
    assert found.recall >= 0.6


def test_labels_decide_even_against_the_model(method):
    users = result_of(method).users.query("label.isna()")["user"]
    contrary = {users.iloc[0]: False, users.iloc[-1]: True}
    labels = labels_for(method) | contrary
    for threshold in 0.01, 1:
        result = detect(attacked()[0].log, method, labels | {"nobody": True}, Settings(threshold=threshold))
        rows = result.users.set_index("user").loc[list(labels)]
        assert rows["flagged"].to_dict() == labels
        assert list(rows["label"] == "attacker") == list(labels.values())


@pytest.mark.parametrize("truth", [True, False])
def test_a_wrong_label_leaves_the_methods_own_opinion_of_that_user(method, truth):
    planted, before = attacked()[0], result_of(method)
    right = before.assessment.assessed & (before.flagged == truth) & (planted.is_attacker == truth)
    users = np.flatnonzero(right & (before.task.labels == UNLABELLED))
    surest = users[np.argsort(-np.abs(before.score[users] - 0.5), kind="stable")[:3]]
    assert len(surest) or not truth  # a method may have no honest suspects
    for user in surest:
        after = detect(planted.log, method, labels_for(method) | {planted.log.users[user]: not truth})
        assert after.assessment.score[user] == pytest.approx(before.score[user], abs=0.15)


def test_every_flagged_user_has_a_reason_in_numbers_and_anyone_can_ask_why(method):
    result = result_of(method)
    assert result.flagged_users.query("label.isna()")["reason"].str.contains(r"\d").all()
    reasons = result.assessment.explain(np.arange(result.log.n_users))
    assert all(reason and " nan" not in reason for reason in reasons)


def test_shuffled_rows_and_an_empty_cache_change_nothing(method):
    log, before = attacked()[0].log, result_of(method)
    asked = suggest(log, method, labels_for(method))
    clear()
    shuffled = read_log(log.to_frame().sample(frac=1, random_state=0))
    labels = dict(reversed(labels_for(method).items()))
    after = detect(shuffled, method, labels)
    for table in "users", "groups", "items":
        pd.testing.assert_frame_equal(getattr(after, table), getattr(before, table), check_exact=True)
    assert suggest(shuffled, method, labels) == asked


@pytest.mark.parametrize("n", [0, 7, 10_000, None])
def test_suggestions_are_distinct_unlabelled_users(method, n):
    log = attacked()[0].log
    for labels in {}, labels_for(method):
        asked = suggest(log, method, labels, n)
        assert len(set(asked)) == len(asked)
        assert set(asked) <= set(log.users) - set(labels)
        assert len(asked) <= (100 if n is None else n)
        assert n != 7 or len(asked) == 7


def degenerate_log(name):
    random = np.random.default_rng(0)
    user, item = random.integers(60, size=900), random.integers(40, size=900)
    rating, time = random.integers(1, 6, 900), random.uniform(0, 90 * DAY, 900)

    def beside_others(users, items, seconds):
        added = *np.broadcast_arrays(users, items), random.integers(1, 6, len(seconds)), seconds
        return map(np.append, (user, item, rating, time), added, strict=True)

    user, item, rating, time = {
        "an item with 100,000 ratings in a day": lambda: beside_others(
            np.arange(100_000), 99, random.uniform(0, DAY, 100_000)
        ),
        "a user with 50,000 ratings": lambda: beside_others(
            99, np.arange(50_000), random.uniform(0, 90 * DAY, 50_000)
        ),
        "one user": lambda: (0 * user, item, rating, time),
        "one item": lambda: (user, 0 * item, rating, time),
        "one rating": lambda: (user[:1], item[:1], rating[:1], time[:1]),
        "all ratings equal": lambda: (user, item, 0 * rating + 5, time),
        "all times equal": lambda: (user, item, rating, 0 * time),
        "no times": lambda: (user, item, rating, None),
    }[name]()
    return build_log(user.astype(str), item.astype(str), rating, time)


def refusal(method, name, labels):
    """Words from the message, where the method has a reason to refuse. Every other log must give a result."""
    if name == "no times" and METHODS[method].needs_times:
        return "time of each rating"
    if name in ("all ratings equal", "one rating") and method in ("knn", "influence-knn"):
        return "Every rating is the same"
    if name == "all ratings equal" and method == "kc-gcn" and not labels:
        return "labelled yet"
    if method == "cbs" and not labels:
        return "label at least one attacker"
    return None


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "name",
    [
        "an item with 100,000 ratings in a day",
        "a user with 50,000 ratings",
        "one user",
        "one item",
        "one rating",
        "all ratings equal",
        "all times equal",
        "no times",
    ],
)
@pytest.mark.parametrize("labelled", [0, 4])
def test_a_degenerate_log_gives_a_result_or_a_message(method, name, labelled):
    log = degenerate_log(name)
    labels = {user: place % 2 == 0 for place, user in enumerate(log.users[:labelled])}
    if cause := refusal(method, name, labels):
        with pytest.raises(DetectcoreError, match=cause) as raised:
            detect(log, method, labels)
        assert len(str(raised.value).splitlines()) == 1
        return
    assert set(suggest(log, method, labels)) <= set(log.users) - set(labels)
    result = detect(log, method, labels)
    assert len(result.users) == log.n_users
    assert result.users["model_score"].between(0, 1).all()
    assert result.explain(log.users[-1])
    assert len(result.items) >= bool(len(result.groups))
    if not labels and METHODS[method].offered != "lab":  # those assume that there is an attack
        assert result.flagged.sum() <= 0.05 * log.n_users
