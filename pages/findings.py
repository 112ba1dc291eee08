"""Findings: what do I act on?"""

import streamlit as st

from detectcore.dashboard import case_view, downloads, findings_view, trust
from detectcore.dashboard.lookup import SECTION
from detectcore.dashboard.session import require_session

session = require_session()
if findings := findings_view.run_method(session):
    findings_view.answer(session, findings)
    sections = {
        "Campaigns": case_view.campaigns,
        "Incidents": case_view.incidents,
        "Flagged users": findings_view.flagged_users,
        "Attacked items": findings_view.attacked_items,
        "Decided": case_view.decided,
        "Trust": trust.how_far,
        "Export": downloads.exports,
    }
    st.session_state.setdefault(SECTION, findings_view.first_section(findings))
    tabs = st.tabs(list(sections), key=SECTION, on_change="rerun")
    for tab, section in zip(tabs, sections.values(), strict=True):
        if tab.open:
            with tab:
                section(session, findings)
