"""Look up any account or item: the two panels, and their tables of ratings."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from detectcore import wording
from detectcore.arrays import Ints
from detectcore.cases import evidence, sharing, subjects, watched
from detectcore.cases.case import code_of
from detectcore.cases.original import in_time_order, rating_rows
from detectcore.dashboard.shared import case_charts, text, theme
from detectcore.dashboard.shared.account_card import written_and_shared
from detectcore.dashboard.shared.account_decisions import decisions_on
from detectcore.dashboard.shared.case_links import case_links, open_case_button
from detectcore.dashboard.shared.id_tables import id_table, rating_columns
from detectcore.dashboard.shared.session import Session
from detectcore.log.model import NUKE, PUSH, RatingLog
from detectcore.log.twins import as_analysed, main_listing
from detectcore.methods.tables import group_ratings, item_effects

REVIEW_SECTION = "section"
_TABLE_HEIGHT = 250
_MOST_REASONS = 3


def user_panel(
    session: Session,
    user: str,
    key: str = "user",
    show_score: bool = True,
    buttons: bool = True,
    narrow: bool = False,
) -> None:
    """Why the account is flagged or not, what it rated and when, and how it compares with a typical one.

    Without `show_score` nothing gives the method's verdict away. `narrow` stacks the parts. It never trains.
    """
    code = code_of(session.log.users, user)
    if code is None:
        st.info(f"The log has no account {text.code(user)}. Ids are text: check spaces and leading zeros.")
        decisions_on(session, user, key)
        return
    log, findings = session.log, session.ready_findings() if show_score else None
    result = findings.result if findings else None
    label = session.labels.get(user)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Account** {text.code(user)}", width="content")
        if result is not None and result.flagged[code]:
            st.badge("Flagged", color="orange")
        elif result is not None:
            st.badge("Not flagged", color="gray")
        if label is not None:
            st.badge(f"Labelled {'attacker' if label else 'genuine'}", color="red" if label else "green")
        if findings:
            case_links(session, findings.cases_of(user), key)
    if not buttons:  # in a queue, what it wrote and shares comes before the method's opinion
        written_and_shared(log, code, key, narrow)
    if result is not None:
        st.text(f"{subjects.verdict_sentence(result, code)} {result.assessment.explain(np.array([code]))[0]}")
    elif show_score:
        st.caption("The method has no result yet, so there is no score.")
    if buttons:
        _label_buttons(session, user, key)
    if show_score:
        decisions_on(session, user, key)
    if buttons:
        written_and_shared(log, code, key, narrow)

    analysed = as_analysed(log, session.settings)
    positions = in_time_order(log, log.ratings_by(np.array([code])))
    rated, compared = (st.container(), st.container()) if narrow else st.columns([5, 4])
    with rated:
        when = "" if log.time is None else " " + wording.period(*log.time[positions[[0, -1]]])
        st.caption(wording.counted(len(positions), "rating") + when)
        ratings_table(log, positions, f"{key}-ratings", without="user")
        if buttons:
            open_case_button(session, log, positions, key, f"of the account {user}")
    with compared:
        st.caption("Against a typical account, the most unusual first")
        measures = {"Measure": st.column_config.TextColumn(width=210)}
        st.dataframe(
            subjects.against_typical(analysed, code),
            hide_index=True,
            column_config=measures,
            height=_TABLE_HEIGHT,
        )
    if log.time is not None and len(positions) > 1:
        own = analysed.ratings_by(np.array([code]))
        suspect = np.isin(
            own, group_ratings(result.campaigns if result and result.group_number[code] else [])
        )
        theme.show_chart(case_charts.user_history(analysed, own, suspect), f"{key}-history", height=150)


def item_panel(session: Session, item: str, key: str = "item") -> None:
    """Was this one attacked? Its mean and rank with and without the flagged accounts, and its bursts."""
    listed = code_of(session.log.items, item)
    if listed is None:
        st.info(f"The log has no item {text.code(item)}. Ids are text: check spaces and leading zeros.")
        return
    log, findings = as_analysed(session.log, session.settings), session.ready_findings()
    code = int(main_listing(session.log)[listed]) if session.settings.merge_twins else listed
    heading = st.container(horizontal=True, vertical_alignment="center")
    heading.markdown(f"**Item** {text.code(item)}", width="content")
    if code != listed:
        st.caption(
            f"It shows the same reviews as {text.code(log.items[code])}, and is counted with that item."
        )
    positions = in_time_order(log, log.ratings_of(np.array([code])))
    marked = positions[:0]
    if findings is None:
        st.caption("The method has no result yet, so it cannot say whether this item was attacked.")
    else:
        marked, cases = watched.suspect_among(findings.result, positions), findings.cases_on([code])
        (st.warning if cases else st.info)(subjects.item_answer(findings, code))
        with heading:
            case_links(session, cases, key)
        st.markdown(watched.answer(findings.result, watched.ITEM, log.items[code]))
        _effect(item_effects(log, np.array([code]), findings.result.flagged).iloc[0])
        for case in cases[:_MOST_REASONS]:
            st.text(f"{subjects.described(findings, case)}: {findings.records[case].snapshot.reason}")
    bars = [(log.items[code], "", evidence.timeline(log, code, marked))]
    theme.show_chart(case_charts.timelines(bars, "Suspect"), f"{key}-timeline", height=200)
    st.caption(
        wording.counted(len(positions), "rating") + (", the suspect ones first" if len(marked) else "")
    )
    ratings_table(log, pd.unique(np.append(marked, positions)), f"{key}-ratings", without="item")
    with st.container(horizontal=True):
        if len(marked):
            open_case_button(
                session, log, marked, key, f"of {item} that the watchlist suspects", "suspect rating"
            )
        for side, words in ((PUSH, "high"), (NUKE, "low")):
            chosen = positions[log.side[positions] == side]
            open_case_button(
                session, log, chosen, f"{key}-{words}", f"of {item} that are {words}", f"{words} rating"
            )


def ratings_table(log: RatingLog, positions: Ints, key: str, without: str = "") -> None:
    """These ratings with the file's other columns, less the user or item column if it is `without`."""
    dropped = {"": [], "user": ["user"], "item": ["item", "item_mean"]}[without]
    id_table(
        lambda rows: rating_rows(log, positions[rows]).drop(columns=dropped),
        key,
        total=len(positions),
        ids=sharing.columns_to_click(log),
        sort_by=rating_columns(log, positions),
        height=_TABLE_HEIGHT if len(positions) > 6 else "auto",
    )


def _label_buttons(session: Session, user: str, key: str) -> None:
    choices = {"Attacker": True, "Genuine": False, "Remove label": None}
    with st.container(horizontal=True):
        for name, label in choices.items():
            # The key names the user, so that a late click cannot land on the next one shown.
            words = (
                "Takes the label off."
                if label is None
                else "Decides whether it is flagged, and teaches the method."
            )
            if st.button(
                name, f"{key}-{name}-{hash(user)}", words, disabled=session.labels.get(user) == label
            ):
                session.set_labels({user: label}, "look-up")
                st.rerun()


def _effect(row: pd.Series[Any]) -> None:
    measures = (
        ("Mean rating", "mean", ",.2f"),
        ("Rank by mean", "rank", ",.0f"),
        ("Ratings", "count", ",.0f"),
    )
    for column, (title, name, form) in zip(st.columns(3), measures, strict=True):
        without = "none" if pd.isna(row[f"{name}_without"]) else format(row[f"{name}_without"], form)
        column.metric(
            title,
            format(row[name], form),
            f"{without} without the flagged accounts",
            delta_color="off",
            delta_arrow="off",
        )
