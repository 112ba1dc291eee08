"""Incidents: bursts of one-sided ratings on one item."""

import pandas as pd

from detectcore.log.model import RatingLog


def incident_table(log: RatingLog) -> pd.DataFrame:
    """A row a burst, strongest first. Its ratings are the item's on that side from start to end inclusive."""
    return pd.DataFrame(
        columns=[
            "item",
            "direction",
            "start",
            "end",
            "ratings",
            "expected",
            "newcomers",
            "strength",
            "reason",
        ]
    )
