"""Which sellers deserve a closer look: `auto`'s own search for farms, on all ratings of some sellers."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from detectcore.arrays import Ints
from detectcore.cluster.frames import item_keys, log_of
from detectcore.log.details import SELLER, VERIFIED
from detectcore.methods.auto.farms.search import search_farms
from detectcore.methods.auto.farms.ties import all_ties
from detectcore.methods.auto.histories import Histories
from detectcore.methods.auto.votes import Timeline
from detectcore.signals.sharing import subjects

SUBJECT = "subject"


def has_traces(roles: Iterable[str]) -> bool:
    return bool(set(roles) - {SELLER, VERIFIED})


def with_subjects(frame: pd.DataFrame, giants: pd.Index[str]) -> pd.DataFrame:
    """With a key for each rating's seller; for its item, where that is unknown or too large for one part."""
    if SELLER not in frame:
        return frame.assign(subject=item_keys(frame["item"]))
    seller = frame[SELLER].mask(frame[SELLER].isin(giants))
    return frame.assign(seller=seller, subject=item_keys(seller.fillna(frame["item"])))


def suspect_sellers(frame: pd.DataFrame, scale: tuple[float, float]) -> list[Ints]:
    """For each farm, the keys of all its sellers' items. Vetting has to wait for the accounts' histories."""
    if frame.empty:
        return []
    log = log_of(frame.drop(columns=SUBJECT), scale)
    subject, keys = subjects(log), item_keys(log.items)
    farms = search_farms(Histories(Timeline(log)), all_ties(log))
    return [keys[np.isin(subject, subject[log.item[farm.accused]])] for farm in farms]
