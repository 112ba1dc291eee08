import json

import pytest

from detectcore import DetectcoreError
from detectcore.cases.decisions import Decision, decide
from tests.cases.scenes import background, campaign, findings_of, flagged, log_of, names

RING, OTHERS = names("ring"), names("other", 8)


@pytest.fixture(scope="module")
def log():
    return log_of(background(), campaign(RING))


@pytest.fixture(scope="module")
def case(log):
    return findings_of(log, RING).case("group", 1)


def test_confirming_labels_the_members_attackers_and_the_exceptions_genuine(log, case):
    decision = decide(case, "confirmed", {}, ["ring3"], " seen the texts ")
    assert decision.labels == {user: user != "ring3" for user in RING}
    after = findings_of(log, RING, decision.labels, [decision])
    assert flagged(after) == set(RING) - {"ring3"}
    assert after.groups[["status", "note"]].values.tolist() == [["confirmed", "seen the texts"]]


def test_clearing_never_labels_an_exception_an_attacker(case):
    assert decide(case, "cleared", {}, ["ring3"]).labels == {user: False for user in RING if user != "ring3"}


def test_a_cleared_case_stays_visible_with_its_ratings(log, case):
    decision = decide(case, "cleared", {})
    after = findings_of(log, RING, decision.labels, [decision])
    [(listed, past)] = after.precedents.cases
    assert not after.result.campaigns
    assert listed == decision
    assert sorted(past.ratings) == sorted(case.ratings)


def test_reopening_restores_earlier_labels_and_spares_later_ones(case):
    decision = decide(case, "confirmed", {"ring0": False})
    changes = decision.labels_on_reopening(decision.labels | {"ring1": False})
    assert changes == {"ring0": False, **dict.fromkeys(RING[2:])}


def test_an_explained_case_gives_no_labels_and_flags_no_one(log, case):
    decision = decide(case, "promotion", {})
    after = findings_of(log, RING, decisions=[decision])
    assert decision.labels == {}
    assert flagged(after) == set()
    assert len(after.result.suspect_ratings) == 0
    everyone = after.users(everyone=True)
    assert set(everyone["user"][everyone["case_status"] == "explained"]) == set(RING)


@pytest.mark.parametrize("verdict", ["cleared", "promotion"])
def test_exceptions_stay_an_open_case(log, case, verdict):
    decision = decide(case, verdict, {}, RING[:2])
    after = findings_of(log, RING, decision.labels, [decision])
    assert flagged(after) == set(RING[:2])
    assert set(after.users()["case_status"]) == {"open"}


def test_whoever_joins_a_confirmed_case_is_not_passed_off_as_confirmed(case):
    decision = decide(case, "confirmed", {})
    later = log_of(background(), campaign(RING), campaign(["late"]))
    users = findings_of(later, [*RING, "late"], decision.labels, [decision]).users()
    assert users.set_index("user")["case_status"].to_dict() == dict.fromkeys(RING, "confirmed") | {
        "late": "open"
    }


def test_a_case_has_one_key_whatever_its_verdict_and_after_storing(case):
    stored = json.loads(json.dumps(decide(case, "confirmed", {}).to_json()))
    assert Decision.from_json(stored).key == decide(case, "unsure", {}).key


def test_an_attacker_label_outweighs_an_explanation(log, case):
    assert flagged(findings_of(log, RING, {"ring2": True}, [decide(case, "protest", {})])) == {"ring2"}


def test_an_unsure_case_is_closed_but_stays_flagged(log, case):
    decision = decide(case, "unsure", {})
    after = findings_of(log, RING, decisions=[decision])
    assert decision.labels == {}
    assert flagged(after) == set(RING)
    assert set(after.users()["case_status"]) == {"unsure"}


def test_a_case_stays_closed_next_month_despite_a_straggler(case):
    stored = json.dumps(decide(case, "import", {}).to_json())
    later = log_of(background(), campaign(RING), campaign(["late"]), campaign(["aaa"], ["aaa"], day=320))
    assert (
        flagged(findings_of(later, [*RING, "late"], decisions=[Decision.from_json(json.loads(stored))]))
        == set()
    )


@pytest.mark.parametrize("verdict", ["promotion", "unsure"])
@pytest.mark.parametrize(
    ("users", "items", "day"),
    [
        pytest.param(OTHERS, ("item1", "item2", "item3"), 320, id="others on the same items"),
        pytest.param(OTHERS, ("item1", "item2", "item3"), 100, id="others in the same period too"),
        pytest.param(RING, ("item7", "item8", "item9"), 320, id="the same accounts on other items"),
        pytest.param(RING, ("item1", "item2", "item3"), 320, id="the same accounts again"),
    ],
)
def test_a_new_campaign_is_a_new_case(case, verdict, users, items, day):
    later = log_of(background(), campaign(RING), campaign(users, items, day))
    after = findings_of(later, RING + users, decisions=[decide(case, verdict, {})])
    assert set(after.groups["status"]) == {"open"}
    assert flagged(after) == set(users if verdict == "promotion" else RING + users)


def test_a_log_without_times_keeps_its_decisions():
    log = log_of(background(), campaign(RING), ignore_times=True)
    decision = decide(findings_of(log, RING).case("group", 1), "variant", {})
    assert flagged(findings_of(log, RING, decisions=[Decision.from_json(decision.to_json())])) == set()


def test_a_decision_outlives_its_ratings(case):
    after = findings_of(log_of(background()), [], decisions=[decide(case, "promotion", {})])
    [(_, past)] = after.precedents.cases
    assert len(past.ratings) == 0
    assert past.span is None


def test_explaining_an_incident_excuses_only_those_who_did_nothing_else():
    crowd = names("crowd", 40)
    log = log_of(background(), campaign(crowd, ["item20"], day=200), campaign(["crowd0"], ["item5"], day=9))
    before = findings_of(log, crowd[:1])
    incident = before.case("incident", 1)
    assert set(incident.member_ids) >= set(crowd)
    assert len(incident.ratings) == before.incidents["ratings"][0]
    decisions = [decide(incident, "promotion", {})]
    assert flagged(findings_of(log, ["crowd0"], decisions=decisions)) == {"crowd0"}
    after = findings_of(log, crowd[1:], decisions=decisions)
    assert flagged(after) == set()
    assert after.incidents["status"][0] == "explained: promotion"


def test_newly_flagged_users_are_marked(log):
    findings = findings_of(log, RING, previously_flagged={*RING[2:], "gone"})
    users = findings.users()
    assert set(users["user"][users["newly_flagged"]]) == {"ring0", "ring1"}
    assert findings.groups["newly_flagged"].tolist() == [2]
    assert "newly_flagged" not in findings_of(log, RING).users()


def test_an_unknown_verdict_is_refused(case):
    with pytest.raises(DetectcoreError, match="promotion"):
        decide(case, "giveaway", {})


def test_a_cleared_incident_keeps_attacker_labels_and_is_closed_despite_its_exceptions():
    flood = names("flood", 40)
    log, labels = log_of(background(), campaign(flood, ["item1"], day=200)), dict.fromkeys(flood[:15], True)
    decision = decide(findings_of(log, [], labels).case("incident", 1), "cleared", labels)
    assert decision.labels.keys().isdisjoint(labels)
    assert not any(decision.labels[user] for user in flood[15:])
    assert findings_of(log, [], labels | decision.labels, [decision]).incident_decisions[0] == decision
