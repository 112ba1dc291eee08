"""The Lab page's tables and charts."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from detectcore.attacks.lookalikes import LOOKALIKES
from detectcore.dashboard.shared import text, theme
from detectcore.lab.experiments import ALL, Outcome
from detectcore.methods.registry import METHODS

_FIGURES = {
    "precision": ("Precision", "The share of the flagged accounts that were planted.", "%.3f"),
    "recall": ("Recall", "The share of the planted attackers that were flagged.", "%.3f"),
    "f1": ("F1", "Precision and recall in one figure; 1 is perfect.", "%.3f"),
    "auc": ("AUC", "The chance that an attacker outscores a genuine account.", "%.3f"),
    "ap": ("AP", "Average precision over every threshold.", "%.3f"),
    "flagged": ("Flagged", "Accounts flagged, of those whose labels the method was not given.", "%d"),
    "accused": ("Lookalikes accused", "Honest lookalikes that were flagged. They are false alarms.", "%d"),
    "labelled": ("Labels given", "These accounts are left out of the method's figures.", "%d"),
}


def on_request[Value](
    label: str, inputs: Hashable, compute: Callable[[], Value], **button: Any
) -> Value | None:
    """A button that computes; its answer stays on screen only for as long as `inputs` stay the same."""
    key = f"lab-answer-{label}"
    if st.button(label, **button):
        with text.errors_shown():
            st.session_state[key] = (inputs, compute())
    asked, answer = st.session_state.get(key, (None, None))
    return answer if asked == inputs else None


def show_comparison(outcomes: Sequence[Outcome]) -> None:
    rows = [
        {"Method": each.title, **each.metrics.figures(), "accused": each.accused.get(ALL, [None])[0]}
        for each in outcomes
        if each.metrics
    ]
    if rows:
        _show_figures(pd.DataFrame(rows)[["Method", *_FIGURES]].dropna(axis=1, how="all"))
    for outcome in outcomes:
        if outcome.problem:
            st.warning(f"{outcome.title} could not run. {text.plain(outcome.problem)}")
    _show_accused([outcome for outcome in outcomes if outcome.accused])
    _show_curves(outcomes)


def show_sweep(table: pd.DataFrame) -> None:
    measured = table[table["problem"] == ""]
    for problem, rows in table.drop(measured.index).groupby("problem", sort=False):
        failed = "; ".join(
            f"k = {k} with θ = {', '.join(map('{:g}'.format, thetas))}"
            for k, thetas in rows.groupby("k")["theta"]
        )
        st.warning(f"KC-GCN could not run at {failed}. {text.plain(problem)}")
    if measured.empty:
        return
    figure = go.Figure()
    for k, rows in table.groupby("k"):
        figure.add_scatter(
            x=rows["theta"].map("{:g}".format), y=rows["f1"], name=f"k = {k}", mode="lines+markers"
        )
    figure.update_xaxes(title="Similarity needed (θ)", type="category")
    figure.update_yaxes(title="F1", range=(0, 1.03))
    left, right = st.columns(2)
    with left:
        theme.show_chart(figure, "lab-sweep", 380)
    with right:
        _show_figures(measured.drop(columns="problem").rename(columns={"theta": "θ"}), height=380)


def _show_figures(table: pd.DataFrame, **options: Any) -> None:
    config = {
        name: st.column_config.NumberColumn(label, help=hint, format=style)
        for name, (label, hint, style) in _FIGURES.items()
    }
    st.dataframe(table, hide_index=True, placeholder="", column_config=config, **options)


def _show_accused(outcomes: Sequence[Outcome]) -> None:
    if not outcomes:
        return
    rows = []
    for name, (_, size) in outcomes[0].accused.items():
        if name != ALL:
            accusers = [f"{each.title}: {count:,}" for each in outcomes if (count := each.accused[name][0])]
            rows.append((LOOKALIKES[name].description, size, accusers or ["No method"]))
    table = pd.DataFrame(rows, columns=["Honest lookalike", "Accounts", "Accused by"])
    st.dataframe(table, hide_index=True, height="content")


def _show_curves(outcomes: Sequence[Outcome]) -> None:
    curves = [(each, each.metrics.curve) for each in outcomes if each.metrics and len(each.metrics.curve)]
    if not curves:
        return
    charts = (("recall", "precision", "Precision and recall"), ("false_alarm_rate", "recall", "ROC"))
    for place, (x, y, title) in zip(st.columns(2), charts, strict=True):
        figure = go.Figure()
        for outcome, points in curves:
            figure.add_scatter(
                x=[0, *points[x]],
                y=[points[y].iloc[0] if y == "precision" else 0, *points[y]],
                name=outcome.title,
                mode="lines",
                line={
                    "color": theme.group_colour(1 + list(METHODS).index(outcome.method)),
                    "shape": "vh" if y == "precision" else "linear",
                    "dash": "dot" if outcome.known_attackers else "solid",
                },
            )
        figure.update_xaxes(title=x.replace("_", " ").capitalize(), range=(-0.01, 1.01))
        figure.update_yaxes(title=y.capitalize(), range=(0, 1.03))
        with place:
            st.markdown(f"**{title}**")
            theme.show_chart(figure, f"lab-{y}", 400)
