"""The two things that the Graph page can show: KC-GCN's cliques, and the campaigns that a method flagged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from detectcore.arrays import Bools, Floats, Ints
from detectcore.cache import stage
from detectcore.cases.case import MOVES
from detectcore.cases.findings import Findings
from detectcore.cases.record import case_name
from detectcore.dashboard.graph.picture import targets_in_common
from detectcore.methods.kc_gcn.cliques import Communities, candidates, clique_communities, communities
from detectcore.methods.kc_gcn.weights import UserGraph
from detectcore.methods.result import Result
from detectcore.wording import counted, listed

MOST_LINKS_SPLIT = 500_000
_SPLIT_AMONG = 3_000


@dataclass(frozen=True)
class Scene:
    noun: str
    """What one group is called. Cliques are numbered apart from the campaigns in Findings."""
    counts: str
    table: pd.DataFrame
    """A row for each group, the most suspicious first, numbered from 1 in the column `group`."""
    members: Callable[[int], Ints]
    """Of the group with this number; 0 is the linked users who are in none."""
    n_users: int
    weights: Callable[[Ints], Floats]
    """Among a few users."""
    n_links: int | None
    """In the whole graph, if known."""
    priority: Floats
    """For each user: who is drawn first, of a group too large to draw whole."""
    influential: Bools
    width_means: str
    if_empty: str
    notes: Sequence[str] = ()


def clique_scene(graph: UserGraph, k: int, result: Result | None) -> Scene:
    found = candidates(graph, k)
    influential = np.zeros(len(graph.users), dtype=bool)
    influential[found.influential] = True
    priority = graph.similarity / (1 + graph.similarity)
    if result is not None:
        # The trained scores alone, so that labelling an account does not move the picture.
        trained = result.assessment.score
        priority = priority / 100 + trained + 2 * (trained >= result.settings.threshold)
    whole = graph.n_links <= MOST_LINKS_SPLIT or found.mask.sum() <= _SPLIT_AMONG
    groups = communities(graph, k) if whole else _cliques_at_the_top(graph, k, priority)
    columns: dict[str, Any] = {"size": groups.sizes}
    similarity = groups.membership @ graph.similarity / groups.sizes
    order = np.argsort(-similarity, kind="stable")
    if result is not None:
        columns["flagged"] = groups.membership @ result.flagged.astype(np.int32)
        columns["score"] = groups.membership @ result.score / groups.sizes
        # By the mean, since a blob of honest accounts may hold more suspects than a whole ring.
        order = np.lexsort((-groups.sizes, -(groups.membership @ trained / groups.sizes).round(2)))
    table = pd.DataFrame({**columns, "similarity": similarity}).iloc[order]
    table.insert(0, "group", np.arange(1, len(groups) + 1))
    linked = graph.linked
    return Scene(
        noun="Clique",
        counts=f"**{counted(graph.n_links, 'link')}** among **{len(linked):,}** of "
        f"{counted(len(graph.users), 'account')} · **{found.mask.sum():,}** in a clique · "
        f"**{len(found.influential):,}** influential · **{counted(len(groups), 'clique')}**"
        + ("" if whole else f" among the {_SPLIT_AMONG:,} most suspicious"),
        table=table,
        members=lambda number: groups.members(order[number - 1]) if number else linked[~found.mask[linked]],
        n_users=len(linked),
        weights=lambda users: graph.weights[users][:, users].toarray(),
        n_links=graph.n_links,
        priority=priority + influential,
        influential=influential,
        width_means="more similar",
        if_empty="No two accounts are linked at these settings, which does not show that the log is clean. "
        "Lower σ, θ or δ, or widen the window.",
        notes=(*found.notes, *groups.notes),
    )


def _cliques_at_the_top(graph: UserGraph, k: int, priority: Floats) -> Communities:
    """A picture holds a few hundred accounts, so a large graph is split among its most suspicious only."""
    inside = np.flatnonzero(candidates(graph, k).mask)
    users = np.sort(inside[np.argsort(-priority[inside], kind="stable")[:_SPLIT_AMONG]])
    found = clique_communities(_links_among(graph, users), k)
    among = found.membership
    shape = len(found), len(graph.users)
    return Communities(sparse.csr_array((among.data, users[among.indices], among.indptr), shape), found.notes)


@stage
def _links_among(graph: UserGraph, users: Ints) -> sparse.csr_array[Any]:
    return sparse.csr_array(graph.weights[users][:, users])


def campaign_scene(findings: Findings) -> Scene:
    result = findings.result
    log, campaigns, n_grouped = result.task.log, result.campaigns, np.count_nonzero(result.group_number)
    table = pd.DataFrame(
        {
            "group": np.arange(1, len(campaigns) + 1),
            "case": [case_name(case) if case else "" for case in findings.campaign_ids],
            "size": [len(group.members) for group in campaigns],
            "direction": [MOVES[group.side] for group in campaigns],
            "targets": [listed(log.items.take(group.targets)) for group in campaigns],
        }
    )

    def weights(users: Ints) -> Floats:
        numbers = np.unique(result.group_number[users])
        return targets_in_common(log, [campaigns[number - 1] for number in numbers[numbers > 0]], users)

    return Scene(
        noun="Campaign",
        counts=f"**{counted(result.flagged.sum(), 'flagged account')}** of {log.n_users:,} · "
        f"**{n_grouped:,}** of them in **{counted(len(campaigns), 'campaign')}**",
        table=table,
        members=lambda number: (
            campaigns[number - 1].members
            if number
            else np.flatnonzero(result.flagged & (result.group_number == 0))
        ),
        n_users=int(result.flagged.sum()),
        weights=weights,
        n_links=None,
        priority=result.assessment.score,
        influential=np.zeros(log.n_users, dtype=bool),
        width_means="more targets in common",
        if_empty=f"Nobody is flagged, of the {counted(result.assessment.assessed.sum(), 'account')} that "
        "this method could assess. Look at the cliques or the incidents in Findings, or try another.",
    )
