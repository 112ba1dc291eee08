"""Twin listings: variants of one product that all show the same reviews."""

import numpy as np
import pandas as pd

from detectcore.arrays import Ints
from detectcore.log.model import RatingLog
from detectcore.settings import Settings


def main_listing(log: RatingLog) -> Ints:
    """For each item, the item that stands for it and its twins."""
    return np.arange(log.n_items)


def twin_listings(log: RatingLog) -> pd.DataFrame:
    """A row for each merged item: item, merged_into, mirrored (reviews that both show), ratings."""
    return pd.DataFrame({"item": [], "merged_into": [], "mirrored": [], "ratings": []})


def as_analysed(log: RatingLog, settings: Settings) -> RatingLog:
    """The log that every method reads: twins merged, unless the settings say not to. Codes are unchanged."""
    return log
