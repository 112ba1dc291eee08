"""Histograms and scatters of one value a user. The browser gets bins or a sample, never every user."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from detectcore.arrays import Floats, Ints
from detectcore.dashboard.shared import text
from detectcore.dashboard.signals.users import Cohort

MOST_POINTS = 3_000
"""Of each cohort, in a scatter."""
_BINS = 30
_MOST_COUNTED = 500_000  # of each cohort, in a histogram
_SKEWED = 15  # the largest value over the median, above which an axis is logarithmic


@dataclass(frozen=True)
class Axis:
    """Where values sit: as they are or, for long tails, by their logarithm with zero a step to the left."""

    title: str
    values: Floats
    smallest: float | None
    """The logarithm of the smallest positive value, on a logarithmic axis."""

    @classmethod
    def of(cls, title: str, values: Floats) -> Self:
        positive = values[values > 0]
        skewed = (
            len(positive) and values.min() >= 0 and positive.max() > _SKEWED * np.median(_thinned(positive))
        )
        return cls(title, values, float(np.log10(positive.min())) if skewed else None)

    def place(self, values: Floats | float) -> Floats:
        if self.smallest is None:
            return np.asarray(values, dtype=float)
        return np.asarray(np.log10(np.maximum(values, 10 ** (self.smallest - 0.5), dtype=float)))

    def value_at(self, place: float) -> float:
        return place if self.smallest is None else 10**place * (place > self.smallest - 0.4)

    def edges(self) -> Floats:
        low, high = self.place(np.array([self.values.min(), self.values.max()]))
        if self.smallest is None and high - low <= _BINS and not (self.values % 1).any():
            return np.arange(low - 0.5, high + 1)
        return np.histogram_bin_edges([low, high], _BINS)

    def layout(self) -> dict[str, Any]:
        layout: dict[str, Any] = {"title": self.title, "zeroline": False}
        if self.smallest is None:
            return layout | {"exponentformat": "power"}
        powers = np.arange(np.ceil(self.smallest), np.log10(self.values.max()) + 1e-6)[::-1]
        ticks = [10**power for power in powers[:: len(powers) // 6 + 1]] + [0] * bool(self.values.min() == 0)
        names = [
            f"{tick:,g}" if tick >= 1e-3 or not tick else f"10<sup>{np.log10(tick):.0f}</sup>"
            for tick in ticks
        ]
        return layout | {"tickvals": self.place(np.array(ticks)), "ticktext": names, "tickangle": 0}


def histogram(axis: Axis, cohorts: Sequence[Cohort]) -> go.Figure:
    """Each cohort's bars are shares of that cohort, so that a few flagged users show beside thousands."""
    edges, figure = axis.edges(), go.Figure()
    bounds = [f"{axis.value_at(edge):,.3g}" for edge in edges]
    for cohort in cohorts:
        counts = np.histogram(axis.place(axis.values[_thinned(cohort.codes)]), edges)[0]
        scale = len(cohort.codes) / max(int(counts.sum()), 1)
        about = "about " * (len(cohort.codes) > _MOST_COUNTED)
        figure.add_bar(
            x=(edges[:-1] + edges[1:]) / 2,
            y=counts / max(int(counts.sum()), 1),
            name=f"{cohort.name} ({len(cohort.codes):,})",
            marker={"color": cohort.colour, "opacity": 0.65},
            hovertext=[
                f"{about}{count * scale:,.0f} from {low} to {high}"
                for count, low, high in zip(counts, bounds, bounds[1:], strict=False)
            ],
            hoverinfo="text+name",
            hoverlabel={"namelength": -1},
        )
    return figure.update_layout(
        barmode="overlay", bargap=0.05, xaxis=axis.layout(), yaxis={"tickformat": ".0%"}, showlegend=True
    )


def _thinned(values: Any) -> Any:
    return values[:: max(-(-len(values) // _MOST_COUNTED), 1)]


def scatter(across: Axis, up: Axis, cohorts: Sequence[Cohort], ids: pd.Index[str]) -> go.Figure:
    figure = go.Figure()
    for cohort in cohorts:
        users = cohort.sample(MOST_POINTS)
        figure.add_scatter(
            x=across.place(across.values[users]),
            y=up.place(up.values[users]),
            mode="markers",
            name=cohort.name,
            marker={"color": cohort.colour, "size": 6, "opacity": 0.6},
            hovertext=[text.plotly_text(user) for user in ids.take(users)],
            hoverinfo="text",
        )
    return figure.update_layout(xaxis=across.layout(), yaxis=up.layout(), dragmode="select", showlegend=False)


def selected_users(across: Axis, up: Axis, selection: Any) -> Ints:
    """Everyone in the selected boxes or under the clicked points, whether or not they were drawn."""
    boxes = [(box["x"], box["y"]) for box in selection["box"]]
    boxes = boxes or [([point["x"]], [point["y"]]) for point in selection["points"]]
    inside = np.zeros(len(across.values), dtype=bool)
    if boxes:
        x, y = across.place(across.values), up.place(up.values)
        for xs, ys in boxes:
            inside |= (x >= min(xs)) & (x <= max(xs)) & (y >= min(ys)) & (y <= max(ys))
    return np.flatnonzero(inside)
