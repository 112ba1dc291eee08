"""Review: is this one fake?"""

import streamlit as st

from detectcore.dashboard.session import require_session

st.title("Review")
session = require_session()
