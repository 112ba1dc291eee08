"""Each feature's distribution, and any two against each other."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from detectcore.arrays import Floats
from detectcore.dashboard.shared import text, theme
from detectcore.dashboard.shared.case_links import open_case_button
from detectcore.dashboard.shared.session import Session
from detectcore.dashboard.signals import charts
from detectcore.dashboard.signals.selection import selection_on
from detectcore.dashboard.signals.users import Cohort, by_label, by_verdict, user_table
from detectcore.kernels import map_each
from detectcore.methods.influence_knn.attributes import ATTRIBUTES
from detectcore.methods.influence_knn.detector import ranking
from detectcore.methods.influence_knn.profile_classifier import training_attributes
from detectcore.methods.result import Result
from detectcore.signals.behaviour import BEHAVIOURS, behaviour, behaviour_names
from detectcore.wording import counted

_ACROSS, _ON_A_PAGE = 3, 9
_RANKED_ON = 2_000  # users of each cohort


@dataclass(frozen=True)
class Feature:
    label: str
    meaning: str
    values: Callable[[], Floats]
    """For each user code. Measured only when shown."""


def distributions(_: Session, result: Result) -> None:
    bar = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    families = {"Behaviour": _behaviours, "Influence-KNN's attributes": _attributes}
    family = bar.segmented_control(
        "Features",
        list(families),
        default="Behaviour",
        required=True,
        help="Plain measures of how accounts rate, or the ones that Influence-KNN and KNN classify on.",
    )
    splits = {"Verdict": by_verdict, "Your labels": by_label}
    cohorts = splits[
        bar.segmented_control(
            "Compare by",
            list(splits),
            default="Verdict",
            required=True,
            help="Flagged against other accounts, or your attackers against those labelled genuine.",
        )
    ](result)
    features = families[family](result)
    if all(cohort.members.any() for cohort in cohorts):
        others, suspects = (cohort.sample(_RANKED_ON) for cohort in cohorts)

        def separation(feature: Feature) -> float:
            values = feature.values()
            return _separation(values[suspects], values[others])

        apart = map_each(separation, features, "Measuring behaviour")
        features = [features[place] for place in np.argsort(np.negative(apart), kind="stable")]
        st.caption(
            f"{_legend(cohorts)}. Bars are shares of each set. The features that differ most come first."
        )
    else:
        st.info(
            f"{_legend(cohorts)}. For two sets to compare, label accounts in Review or try another method."
        )
    with bar:
        page = text.pager(-(-len(features) // _ON_A_PAGE), f"features-{family}")
    shown = features[(page - 1) * _ON_A_PAGE :][:_ON_A_PAGE]
    for start in range(0, len(shown), _ACROSS):
        for column, feature in zip(st.columns(_ACROSS), shown[start:], strict=False):
            with column.container(gap=None):
                st.markdown(f"**{feature.label}**", help=feature.meaning)
                figure = charts.histogram(charts.Axis.of("", feature.values()), cohorts)
                theme.show_chart(
                    figure.update_layout(showlegend=False), f"feature-{feature.label}", height=200
                )


def scatter(session: Session, result: Result) -> None:
    influence = Feature(
        "Influence on recommendations",
        "How much other people's recommendations would change without this account.",
        lambda: ranking(result.task).influence,
    )
    features = {each.label: each for each in (*_behaviours(result), *_attributes(result), influence)}
    left, right = st.columns(2, gap="medium")
    axes, meanings = [], []
    for column, name, first in zip(
        left.columns(2), ("Across", "Up"), ("ratings", "item_popularity"), strict=True
    ):
        label = column.selectbox(
            name,
            list(features),
            list(features).index(BEHAVIOURS[first].label),
            key=name,
            persist_state="session",
            help="Any behaviour, any attribute of Influence-KNN, or influence.",
        )
        meanings.append(f"**{label}**: {features[label].meaning}")
        axes.append(charts.Axis.of(label, features[label].values()))
    across, up = axes
    cohorts = by_verdict(result)
    with left:
        # A box belongs to the log and the axes that it was drawn on.
        key = f"scatter-{result.log.digest}-{across.title}-{up.title}"
        figure = charts.scatter(across, up, cohorts, result.log.users)
        selection = selection_on(figure, key, height=420)
        sampled = any(cohort.members.sum() > charts.MOST_POINTS for cohort in cohorts)
        note = f" Up to {charts.MOST_POINTS:,} of each are drawn; a box lists everyone in it."
        st.caption(f"{_legend(cohorts)}.{note * sampled}")
    users = charts.selected_users(across, up, selection)
    with right:
        st.caption("  \n".join(meanings))
        if len(users):
            st.markdown(
                f"**{counted(len(users), 'account')} selected**, {result.flagged[users].sum():,} flagged"
            )
            users = users[np.argsort(-result.score[users], kind="stable")]
            user_table(
                result,
                users,
                {axis.title: axis.values for axis in axes},
                "selected",
                height=min(370, 38 + 35 * len(users)),
            )
            about = f"of accounts selected by {across.title.lower()} and {up.title.lower()}"
            open_case_button(session, result.log, result.log.ratings_by(np.sort(users)), "scatter", about)
        else:
            st.info("Drag a box on the chart, or click a point, to list those accounts and look them up.")


def _behaviours(result: Result) -> list[Feature]:
    log = result.task.log
    return [
        Feature(BEHAVIOURS[name].label, BEHAVIOURS[name].description, partial(behaviour, log, name))
        for name in behaviour_names(log)
    ]


def _attributes(result: Result) -> list[Feature]:
    def values(name: str) -> Floats:
        return training_attributes(result.task.log, result.task.seed).users[name]

    return [
        Feature(f"{each.label} ({each.acronym})", each.meaning, partial(values, name))
        for name, each in ATTRIBUTES.items()
    ]


def _legend(cohorts: tuple[Cohort, Cohort]) -> str:
    return ", ".join(
        f':color[■]{{foreground="{cohort.colour}"}} {cohort.name}: {cohort.members.sum():,}'
        for cohort in reversed(cohorts)
    )


def _separation(one: Floats, other: Floats) -> float:
    """How far the chance that a value of `one` exceeds a value of `other` is from a half."""
    mean_rank = pd.Series(np.append(one, other)).rank()[: len(one)].mean()
    return float(abs((mean_rank - (len(one) + 1) / 2) / len(other) - 0.5))
