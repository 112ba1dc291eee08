"""Any one account or item, in plain words: "why was I flagged?", "was this one attacked?"."""

import numpy as np
import pandas as pd

from detectcore import wording
from detectcore.arrays import Ints
from detectcore.cases.case import Case, joined
from detectcore.cases.findings import Findings
from detectcore.cases.ties import shared_among
from detectcore.log import traces
from detectcore.log.model import DAY, RatingLog
from detectcore.methods.contract import UNLABELLED
from detectcore.methods.result import Result
from detectcore.signals.behaviour import BEHAVIOURS, behaviour, behaviour_names, typical
from detectcore.signals.sharing import YOUNG, account_age

_RANKED_AMONG = 50_000


def verdict_sentence(result: Result, user: int) -> str:
    """What decided this account's verdict. Holds no text from the log."""
    score, threshold = result.assessment.score[user], result.settings.threshold
    if result.task.labels[user] != UNLABELLED:
        own = f" The method's own score is {score:.2f}." if result.assessment.assessed[user] else ""
        return "Your label decides." + own
    if user in result.excused and score >= threshold:
        return f"Scored {score:.2f}, but only for ratings that a decision found innocent."
    if result.flagged[user] and score < threshold:
        return f"Scored {score:.2f}, and flagged by a line that was adopted."
    if not result.assessment.assessed[user]:
        return "The method could not assess this account, which says nothing either way."
    return f"Scored {score:.2f}; flagging needs {threshold:.2f}."


def against_typical(log: RatingLog, user: int) -> pd.DataFrame:
    """The account's behaviour beside the median one's, as text, the rarest first."""
    rows = []
    for name in behaviour_names(log):
        kind, values = BEHAVIOURS[name], behaviour(log, name)
        everyone = values[:: len(values) // _RANKED_AMONG + 1]
        share, end = min(
            (np.mean(everyone >= values[user]), "top"), (np.mean(everyone <= values[user]), "bottom")
        )
        rarity = f" ({end} {np.ceil(100 * share).clip(1):.0f}%)" if share <= 0.1 else ""
        rows.append((share, kind.label, kind.show(values[user]) + rarity, kind.show(typical(log, name))))
    return pd.DataFrame([row[1:] for row in sorted(rows)], columns=["Measure", "This account", "Typical"])


def item_answer(findings: Findings, item: int) -> str:
    """Holds no text from the log."""
    result, log = findings.result, findings.found.task.log
    flagged = int(result.flagged[log.user[log.ratings_of(np.array([item]))]].sum())
    share = f"Flagged accounts gave {flagged:,} of its {wording.counted(log.item_count[item], 'rating')}."
    if not (cases := findings.cases_on([item])):
        return f"No campaign, lead or incident was found on it. {share}"
    return f"It is a target of {wording.listed(described(findings, case) for case in cases)}. {share}"


def described(findings: Findings, case: int) -> str:
    """Such as "C3 (campaign, confirmed)"."""
    record = findings.records[case]
    lost = [] if record.found or case in findings.book.decisions else [record.state]
    return f"{record.name} ({', '.join([record.kind, findings.status(case), *lost])})"


def by_evidence(findings: Findings, case: Case) -> dict[str, Ints]:
    """Ways to choose some of a case's accounts, each with whom it chooses. No text from the log."""
    log, members, found = case.log, case.members, findings.found
    ways = {
        "Flagged by the method": members[found.assessment.score[members] >= found.settings.threshold],
        "Rated nothing outside this case": members[
            log.user_count[members] == np.bincount(log.user[case.ratings], minlength=log.n_users)[members]
        ],
        f"Signed up under {YOUNG / DAY:g} days before": np.unique(
            log.user[case.ratings[account_age(log, case.ratings) < YOUNG]]
        ),
    }
    for kind in dict.fromkeys(trace.kind for trace in case.traces):
        ratings = joined([trace.ratings for trace in case.traces if trace.kind == kind])
        ways[f"Shares a {traces.name(kind)} listed in the case"] = np.unique(log.user[ratings])
    for kind, ratings in shared_among(log, case.ratings).items():
        ways.setdefault(
            f"Shares a rare {traces.name(kind)} with another of them", np.unique(log.user[ratings])
        )
    return {name: users for name, users in ways.items() if len(users)}
