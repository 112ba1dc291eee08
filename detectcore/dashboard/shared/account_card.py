"""What an analyst reads first about an account: its reviews in full, and what it shares with others."""

import numpy as np
import streamlit as st

from detectcore import wording
from detectcore.arrays import Ints
from detectcore.cases.sharing import traces_among
from detectcore.dashboard.shared import text
from detectcore.dashboard.shared.id_tables import trace_table
from detectcore.log import details, traces
from detectcore.log.cells import text_frame
from detectcore.log.model import RatingLog

_REVIEWS_AT_ONCE = 3
_LONG = 700  # characters, above which a review scrolls in its box


def written_and_shared(log: RatingLog, user: int, key: str, narrow: bool = False) -> None:
    """Nothing for a log with neither text nor traces. It gives no method's verdict away."""
    positions = log.ratings_by(np.array([user]))
    if details.TEXT in log.details and not narrow:
        written, shared = st.columns([5, 4])
    else:
        written = shared = st.container()
    if details.TEXT in log.details:
        with written:
            _reviews(log, positions[log.details[details.TEXT].codes[positions] >= 0], f"{key}-reviews-{user}")
    if traces.kinds(log):
        with shared:
            found = traces_among(log, positions)
            if len(found):
                st.caption("Its traces, the rarest shared one first. Sharing alone proves nothing.")
                trace_table(found.drop(columns="here"), f"{key}-traces")


def _reviews(log: RatingLog, positions: Ints, key: str) -> None:
    if not len(positions):
        st.caption("It wrote no text.")
        return
    # A hijacked or aged account hides a few paid reviews among ordinary ones.
    latest = np.zeros(len(positions)) if log.time is None else log.time[positions]
    positions = positions[np.lexsort((-latest, ~log.extreme[positions]))]
    st.caption(
        "What it wrote" + (": top and bottom ratings first, latest first" if len(positions) > 1 else "")
    )
    place = st.container(gap="xsmall")
    shown = positions[text.page_of(len(positions), key, _REVIEWS_AT_ONCE)]
    for position, review in zip(shown, _whole_texts(log, shown), strict=True):
        when = "" if log.time is None else f" on {wording.day(log.time[position])}"
        given = wording.rating_range([log.rating[position]], log.scale)
        with place.container(border=True, gap="xxsmall", height=220 if len(review) > _LONG else "content"):
            st.caption(f"{given} for {text.code(log.items[log.item[position]])}{when}")
            st.text(review)


def _whole_texts(log: RatingLog, positions: Ints) -> list[str]:
    """From the file, since the log keeps only the ends of a long review."""
    kept: list[str] = log.details[details.TEXT].at(positions).to_pylist()
    if (
        log.source is None
        or details.TEXT not in log.source.roles
        or not any(details.GAP in each for each in kept)
    ):
        return kept
    cells = text_frame(log.source.take(log.row[positions], [log.source.roles[details.TEXT]]))
    return cells.iloc[:, 0].fillna("").tolist()
