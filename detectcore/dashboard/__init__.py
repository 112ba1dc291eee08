"""Streamlit widgets and charts. Nothing outside this package and the pages imports Streamlit."""
