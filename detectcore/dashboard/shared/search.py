"""The sidebar's look-up box, and the dialog that it and every ↗ open."""

import pandas as pd
import streamlit as st

from detectcore import wording
from detectcore.cases import sharing
from detectcore.cases.case import code_of
from detectcore.dashboard.shared import text
from detectcore.dashboard.shared.id_tables import ITEM, SUBJECT, USER, id_table, look_up
from detectcore.dashboard.shared.lookup import item_panel, user_panel
from detectcore.dashboard.shared.session import Session
from detectcore.dashboard.shared.trace_lookup import trace_panel
from detectcore.log.twins import as_analysed

_PART_OF_AN_ID = ""
_NAMES = {USER: "account", ITEM: "item", _PART_OF_AN_ID: "part of an id"}


def lookup_box(session: Session) -> None:
    """For the sidebar, after the page is drawn. It also opens whatever a table asked to look up."""

    def search() -> None:
        if typed := st.session_state["lookup-box"].strip():
            look_up(None, typed)
        st.session_state["lookup-box"] = ""

    kinds = [_name(kind) for kind in (USER, ITEM, *sharing.kinds_to_search(session.log))]
    st.text_input(
        "Look up",
        key="lookup-box",
        on_change=search,
        placeholder="Account, item, device…" if "device" in kinds else "An id, or part of one",
        icon=":material/search:",
        help=f"Type any of these: {text.plain(', '.join(kinds))}. Or click wherever a table shows ↗.",
    )
    if st.session_state.get(SUBJECT):
        _dialog(session)


@st.dialog("Look up", width="large", on_dismiss=lambda: st.session_state.pop(SUBJECT, None))
def _dialog(session: Session) -> None:
    kind, value = st.session_state[SUBJECT]
    if kind is None:
        kind, *others = kinds = _readings(session, value)
        if others:
            kind = st.segmented_control(
                "Read it as",
                kinds,
                default=kind,
                required=True,
                format_func=lambda each: text.plain(_name(each).capitalize()),
                help="The log has it as each of these.",
            )
    with text.errors_shown():
        _panel(session, kind, value)


def _panel(session: Session, kind: str, value: str) -> None:
    if kind == _PART_OF_AN_ID:
        _partial_matches(session, value)
    elif kind in (USER, ITEM):
        (user_panel if kind == USER else item_panel)(session, value, key="lookup")
    else:
        trace_panel(session, kind, value, key="lookup")


def _name(kind: str) -> str:
    return _NAMES.get(kind) or sharing.kind_name(kind)


def _readings(session: Session, typed: str) -> list[str]:
    """What the log has this as; at least one. An id is not also searched for in every review."""
    log = as_analysed(session.log, session.settings)
    exact = [kind for kind, ids in ((USER, log.users), (ITEM, log.items)) if code_of(ids, typed) is not None]
    if not exact and any(typed in each.snapshot.members for each in session.book.decisions.values()):
        return [USER]  # an appeal may come after the log has moved on
    found = [
        kind
        for kind in sharing.kinds_to_search(log)
        if not (exact and kind == sharing.PHRASE) and len(sharing.ratings_sharing(log, kind, typed))
    ]
    named = exact or sharing.SELLER in found
    partial = not named and (not found or any(map(len, _containing(session, typed).values())))
    return sorted(
        exact + [_PART_OF_AN_ID] * partial + found,
        key=lambda kind: (kind == sharing.PHRASE, kind == _PART_OF_AN_ID),
    )


def _containing(session: Session, typed: str) -> dict[str, pd.Index[str]]:
    ids = {USER: session.log.users, ITEM: session.log.items, **sharing.seller_names(session.log)}
    return {kind: known[known.str.contains(typed, case=False, regex=False)] for kind, known in ids.items()}


def _partial_matches(session: Session, typed: str) -> None:
    matches = {kind: found for kind, found in _containing(session, typed).items() if len(found)}
    if not matches:
        st.info(f"Nothing in this log matches {text.code(typed)}. Try a shorter part of an id.")
    elif sum(map(len, matches.values())) == 1:
        ((kind, (only,)),) = matches.items()
        _panel(session, kind, only)
    else:
        for column, (kind, found) in zip(st.columns(len(matches)), matches.items(), strict=True):
            with column:
                st.markdown(f"{wording.counted(len(found), _name(kind))} with {text.code(typed)} in the id")
                id_table(pd.DataFrame({kind: found}), f"lookup-{kind}s", ids={kind: kind})
