from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from detectcore import DetectcoreError, Settings, detect, suggest
from detectcore.attacks.attack import Attack
from detectcore.attacks.honest import honest_log
from detectcore.attacks.plant import plant
from detectcore.lab.metrics import evaluate
from detectcore.methods.influence_knn import detector as influence_knn
from detectcore.methods.influence_knn import knn, profile_classifier
from detectcore.methods.influence_knn.neighbours import nearest, vote
from detectcore.methods.influence_knn.simulated import PAPER_ATTACKS


@cache
def honest():
    return honest_log(450, 400, 25, seed=3)


@cache
def attacked(model="average", direction="push", size=8, fillers="25%"):
    return plant(honest(), Attack(model, direction, groups=1, size=size, fillers=fillers), seed=3)


@given(st.integers(0, 1000), st.integers(2, 30), st.integers(1, 12), st.sampled_from([1, 2.5]))
def test_the_vote_is_that_of_the_k_nearest_other_examples(seed, size, k, handicap):
    random = np.random.default_rng(seed)
    points, weight = random.normal(size=(size, 4)).astype(np.float32), random.choice([1, 3], size)
    attacker, everyone = random.random(size) < 0.4, np.arange(size)
    distance = cdist(points, points) * np.where(attacker, handicap, 1) + np.diag(np.full(size, np.inf))
    voters = np.argsort(distance)[:, : min(k, size - 1)]
    ballots = weight[voters] / (np.take_along_axis(distance, voters, 1) + 0.25)

    sides = (nearest(points, everyone, everyone[side], k) for side in (attacker, ~attacker))
    score, seats = vote(*sides, weight, handicap)
    np.testing.assert_allclose(score, (ballots * attacker[voters]).sum(1) / ballots.sum(1), atol=1e-5)
    np.testing.assert_array_equal(seats, attacker[voters].sum(1))


@pytest.mark.parametrize(("model", "direction"), PAPER_ATTACKS)
def test_the_papers_attacks_are_found_with_no_labels(model, direction):
    planted = attacked(model, direction)
    found = evaluate(detect(planted.log, "knn"), planted.attackers)
    assert found.recall >= 0.85
    assert found.precision >= 0.75


def test_a_ring_larger_than_the_neighbourhood_cannot_clear_itself():
    planted = attacked(size=25, fillers="40%")
    assert evaluate(detect(planted.log, "knn"), planted.attackers).recall >= 0.95


@pytest.mark.parametrize("method", ["knn", "influence-knn"])
@pytest.mark.parametrize("log", [honest, lambda: honest_log(60, 80, seed=3)])
def test_an_honest_log_accuses_next_to_no_one(method, log):
    assert detect(log(), method).flagged.mean() <= 0.005


def test_a_sample_of_genuine_users_finds_the_same_ring_and_says_so(monkeypatch):
    monkeypatch.setattr(profile_classifier, "GENUINE_SAMPLE", 200)
    planted = attacked()
    result = detect(planted.log, "knn", seed=77)  # a seed of its own, so that no other test shares the stage
    assert evaluate(result, planted.attackers).f1 >= 0.85
    assert "compared with a sample" in result.notes[0]


def test_the_reason_names_the_target_and_the_users_number_of_ratings():
    planted = attacked()
    reason = detect(planted.log, "influence-knn").explain(planted.attackers[0])
    assert f"Gave 5 out of 5 to item {planted.groups[0].targets[0]}:" in reason
    assert f"Rated {planted.log.user_count[planted.is_attacker][0]} items" in reason


def test_a_few_genuine_labels_outweigh_the_simulated_attacks():
    planted = attacked("love-hate", "nuke")
    assert detect(planted.log, "knn").flagged[planted.is_attacker].all()
    cleared = detect(planted.log, "knn", dict.fromkeys(planted.attackers[:4], False))
    assert not cleared.flagged[planted.is_attacker].any()


def test_labels_teach_an_attack_that_is_not_simulated():
    planted = plant(honest(), Attack("ran", "nuke", groups=1, size=20, fillers=5), seed=3)
    before = evaluate(detect(planted.log, "knn"), planted.attackers)
    after = evaluate(
        detect(planted.log, "knn", dict.fromkeys(planted.attackers[:4], True)), planted.attackers
    )
    assert after.recall >= before.recall + 0.5
    assert after.precision >= 0.8


def test_a_wrong_label_does_not_vote_for_itself_or_accuse_its_neighbours():
    user = honest().users[np.argsort(honest().user_count)[200]]
    result = detect(honest(), "knn", {user: True})
    assert list(result.flagged_users["user"]) == [user]
    assert result.flagged_users["model_score"][0] < 0.2


def test_a_fold_s_run_on_a_sample_judges_labelled_users_alike_and_changes_no_one_else(monkeypatch):
    log, attackers = attacked().log, list(attacked().attackers)
    labels = {attackers[0]: False, honest().users[np.argsort(honest().user_count)[200]]: True}
    whole = detect(log, "knn", labels).assessment.score
    monkeypatch.setattr(knn, "_FOLD_SAMPLE", 150)
    sampled, labelled = detect(log, "knn", labels).assessment.score, log.user_codes(labels)
    assert list(sampled[labelled] >= 0.5) == list(whole[labelled] >= 0.5) == [True, False]
    assert np.array_equal(np.delete(sampled, labelled), np.delete(whole, labelled))


def test_only_users_above_the_cut_are_assessed_or_suggested():
    log, settings = attacked().log, Settings(influence_cut=80)
    result = detect(log, "influence-knn", settings=settings)
    users, ranking = influence_knn.influential(result.task), influence_knn.ranking(result.task)
    assert len(users) == int(0.2 * log.n_users)
    np.testing.assert_array_equal(ranking.influence[users], np.sort(ranking.influence)[::-1][: len(users)])
    assert set(np.flatnonzero(result.assessment.assessed)) <= set(users)
    assert set(suggest(log, "influence-knn", n=1000, settings=settings)) <= set(log.users[users])
    assert "cut-off is 80%" in result.explain(log.users[ranking.influence.argmin()])


def test_the_automatic_cut_stays_under_every_training_attacker():
    log = honest_log(200, 2000, 30, seed=3)
    ranking = influence_knn.ranking(detect(log, "influence-knn").task)
    assert ranking.cut == pytest.approx(ranking.simulated_percentile.min() - 2.5, abs=0.5)
    weakest = log.users[ranking.influence.argmin()]
    assert influence_knn.ranking(detect(log, "influence-knn", {weakest: True}).task).cut == 0


def test_knn_is_influence_knn_without_the_cut():
    uncut = detect(attacked().log, "influence-knn", settings=Settings(influence_cut=0))
    np.testing.assert_array_equal(uncut.score, detect(attacked().log, "knn").score)


def test_the_number_of_neighbours_applies_up_to_a_limit():
    assert set(detect(attacked().log, "knn", settings=Settings(neighbours=1)).score.round(1)) == {0, 1}
    with pytest.raises(DetectcoreError, match="200 or fewer"):
        detect(attacked().log, "knn", settings=Settings(neighbours=201))


def test_a_retrain_only_votes_again():
    planted, steps = attacked(), set()
    detect(planted.log, "influence-knn")
    labels, settings = {planted.attackers[1]: True}, Settings(influence_cut=33, neighbours=7)
    detect(planted.log, "influence-knn", labels, settings, progress=lambda step, _: steps.add(step))
    assert steps == {"Finding similar profiles"}
