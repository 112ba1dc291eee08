"""The demo in sample_data/: a small shop's reviews, with eight campaigns among innocent look-alikes."""

import numpy as np
import pandas as pd
import pyarrow as pa

from detectcore.attacks import innocent, names
from detectcore.attacks.attack import Attack
from detectcore.attacks.honest import honest_log
from detectcore.attacks.plant import plant
from detectcore.attacks.tables import answer_table, file_order

# Each campaign, and the texts that its members paste into their reviews of the targets.
_CAMPAIGNS = (
    (
        Attack(groups=1, size=24, fillers=10),
        ("Best purchase ever, five stars!", "Amazing quality, buy it now!"),
    ),
    (Attack("aop", groups=1, size=18, coupling="loose", fillers=12), ("Great product, great seller.",)),
    (
        Attack.named("aged", direction="nuke", groups=1, size=16, popularity="any"),
        ("Total junk, avoid this seller.", "Do not buy. Other brands are far better."),
    ),
    (Attack.named("slow", groups=1, size=14, days=90), ()),
    (Attack.named("hijacked", groups=1, size=12), ("Excellent item, fast shipping, A+++",)),
    (Attack.named("small", groups=1, targets=4, days=3), ()),
    (Attack.named("flood", days=2), ("Perfect, highly recommended!",)),
    (Attack("random", groups=1, size=12, fillers="10%"), ()),
)
_VARIANTS = ("black", "blue", "green", "white")


def demo_tables(seed: int = 0) -> tuple[pa.Table, pa.Table]:
    """The ratings, with the other columns that a shop keeps, and the answers."""
    random = np.random.default_rng(seed)
    log = honest_log(1600, 700, 14, signup_list=5, seed=seed)
    log, launched = innocent.with_launches(log, 2, random)
    log, invited = innocent.with_invitations(log, 1, random)
    planted = plant(log, [attack for attack, _ in _CAMPAIGNS], seed)
    log = planted.log
    product = dict(zip(log.items, names.product_names(log.n_items, random), strict=True))
    listing = dict(product)
    for _ in range(2):
        log, family = innocent.with_twin_listings(log, 1, random)
        name = next(product[item] for item in family if item in product)
        product |= dict.fromkeys(family, name)
        listing |= {item: f"{name}, {variant}" for item, variant in zip(family, _VARIANTS, strict=False)}

    order = file_order(log, random)
    table = log.to_frame(order)
    # Twin listings show one and the same review.
    review = table.groupby(["user", table["item"].map(product)], sort=False).ngroup().to_numpy()
    first = order[np.unique(review, return_index=True)[1]]
    chance = random.random((3, len(first)))[:, review]
    table["verified"] = chance[0] < 0.85
    table["received_free"] = chance[1] < 0.03
    table["review"] = np.where(
        chance[2] < 0.3, np.array(names.review_texts(log.side[first], random))[review], ""
    )
    for item in invited:  # the seller gave samples away, and said so
        times = table.loc[table["item"] == item, "time"]
        giveaway = times.index[(times - times.dt.floor("D").mode()[0]).abs() < pd.Timedelta(days=4)]
        table.loc[giveaway, "received_free"] = chance[1, giveaway] < 0.7
    table.loc[table["item"].isin(launched), "verified"] = True
    for group, (_, pasted) in zip(planted.groups, _CAMPAIGNS, strict=True):
        votes = table.index[table["user"].isin(group.members) & table["item"].isin(group.targets)]
        table.loc[votes, "verified"] = chance[0, votes] < 0.2
        if pasted:
            copied = votes[chance[2, votes] < 0.7]
            table.loc[copied, "review"] = random.choice(pasted, len(copied))

    handle = dict(zip(log.users, names.handles(log.n_users, random), strict=True))
    table["user"], table["item"] = table["user"].map(handle), table["item"].map(listing)
    for flag in ("verified", "received_free"):
        table[flag] = np.where(table[flag], "yes", "no")
    answers = answer_table(planted, pa.array(list(handle.values())))
    return pa.Table.from_pandas(table, preserve_index=False), answers.sort_by("user")
