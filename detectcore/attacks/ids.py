"""New ids that look like a log's own."""

import re
from collections import defaultdict

import pandas as pd
from numpy.random import Generator


def unused_ids(ids: pd.Index[str], count: int, random: Generator) -> list[str]:
    examples = list(ids.take(random.integers(len(ids), size=2000)))
    found = ids[:0]
    for tries in (2 * count + 10, 10 * count):
        found = found.append(pd.Index(_imitations(examples, tries, random), dtype="str")).unique()
        found = found[~found.isin(ids[ids.isin(found)])]
        if len(found) >= count:
            return list(found[:count])
    # Every likely id is taken, as where users are numbered 1, 2, 3: count on from the last.
    last = ids[ids.str.len() == ids.str.len().max()][-1]
    stem = re.sub(r"[0-9]{1,18}$", "", last)
    digits = last[len(stem) :]
    following = (f"{stem}{int(digits or 0) + step:0{len(digits)}}" for step in range(1, 2 * count + 1))
    return list(dict.fromkeys([*found, *following]))[:count]


def _imitations(examples: list[str], count: int, random: Generator) -> list[str]:
    """Ids in which each character follows the one before it as it does in some example of that length."""
    follows = defaultdict(list)
    for example in examples:
        for place, character in enumerate(example):
            follows[len(example), place, example[place - 1 : place]].append(character)
    imitations = []
    for example in random.integers(len(examples), size=count):
        text, length = "", len(examples[example])
        for place, chance in enumerate(random.random(length).tolist()):
            choices = follows[length, place, text[-1:]]
            text += choices[int(chance * len(choices))]
        imitations.append(text)
    return imitations
