"""The optional columns of a company's export, made up for any log.

Honest people share a lot: households, offices, mobile carriers, a VPN, common phone models, placeholders,
mail providers, sign-up days, stock phrases and memes.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from detectcore.arrays import Bools, Floats, Ints, offsets
from detectcore.attacks import reviews, values
from detectcore.attacks.habits import START, Habits
from detectcore.log.details import DEVICE, EMAIL, IP, LINK, SELLER, SIGNUP, TEXT, VERIFIED, Detail
from detectcore.log.model import DAY, RatingLog
from detectcore.progress import report

CARD = LINK + "card"
_PROVIDERS = ("example.com", "example.org", "example.net", "mail.example", "post.example", "relay.example")
_PROVIDER_SHARES = (0.55, 0.18, 0.13, 0.08, 0.04, 0.02)
_ITEMS_A_SELLER = 5
_STOCK = 0.2  # of the texts
_ID_BITS = 48


def with_columns(log: RatingLog, seed: int = 0, characters: int = 120) -> RatingLog:
    """The log with every optional column that it lacks, and a link column `card` if it has no link.

    `characters` is about the mean length of text for a rating.
    """
    people = _People(log, np.random.default_rng([seed, 1]))
    makers: dict[str, Callable[[], Detail]] = {
        SELLER: people.sellers,
        DEVICE: people.devices,
        IP: people.addresses,
        EMAIL: people.emails,
        SIGNUP: people.signups,
        VERIFIED: people.verified,
        CARD: people.cards,
        TEXT: lambda: people.texts(characters),
    }
    details = {role: detail for role, detail in log.details.items() if (detail.codes >= 0).any()}
    if any(role.startswith(LINK) for role in details):
        del makers[CARD]
    for done, (role, make) in enumerate(makers.items()):
        report("Making up columns", done / len(makers))
        if role not in details:
            details[role] = make()
    return replace(log, details=details)


class _People:
    def __init__(self, log: RatingLog, random: np.random.Generator) -> None:
        self.log, self.random, self.count = log, random, log.n_users

    @cached_property
    def household(self) -> Ints:
        """For each account: the head of its household. One in eight lives with another."""
        order = self.random.permutation(self.count)
        place = np.maximum.accumulate(np.where(self._some(0.07, self.count), 0, np.arange(self.count)))
        head = np.empty(self.count, np.int64)
        head[order] = order[place]
        return head

    @cached_property
    def office(self) -> Ints:
        """For each account: its employer, or -1. A few employers have hundreds of accounts."""
        employer = self._skewed(self.count // 1500 + 2, self.count)
        return np.where(self._some(0.03, self.count), employer, -1)

    def sellers(self) -> Detail:
        """A few sellers have many items, and one seller's items are of a like quality."""
        log, random = self.log, self.random
        share = np.cumsum(random.lognormal(0, 1.1, log.n_items // _ITEMS_A_SELLER + 2))
        rank = np.argsort(np.argsort(random.normal(log.item_mean, 0.7)))
        seller = np.searchsorted(share / share[-1], (rank + 0.5) / log.n_items)
        number = 10 ** len(str(len(share))) + random.choice(9 * len(share), len(share), replace=False)
        return _coded(values.joined_text("s", pa.array(number)), seller[log.item])

    def devices(self) -> Detail:
        user, count = self.log.user, self.count
        first, second = self.random.integers(1, 1 << _ID_BITS, (2, count))
        first = np.where(self._some(0.5, count), first[self.household], first)
        # A fingerprint cannot tell two phones of one model apart, and some apps send only zeros.
        models = self.random.integers(1, 1 << _ID_BITS, count // 300 + 3)
        first = np.where(self._some(0.04, count), models[self._skewed(len(models), count)], first)
        first[self._some(0.05, count)] = 0
        device = np.where(self._some(0.2, len(user)), second[user], first[user])
        return self._hex(device, _ID_BITS // 4, missing=self._some(0.03, len(user)))

    def addresses(self) -> Detail:
        user, count, random = self.log.user, self.count, self.random
        networks = min(count // 2 + 1, 1 << 16)
        network = random.permutation(1 << 16)[(networks * random.random(count) ** 1.5).astype(int)]
        old = values.HOMES_V4 + (network << 8) + random.integers(1, 255, count)
        new = values.HOMES_V6 + (network << 16) + random.integers(1 << 16, size=count)
        home = np.where(self._some(0.25, count), new, old)[self.household]
        address = home[user]
        moved = np.flatnonzero(self._some(0.2, len(user)))  # providers hand out addresses afresh
        address[moved] = values.nearby(address[moved], random, same_network=True)

        gateways = values.CARRIERS_V4 + (random.integers(1 << 12, size=min(count // 2000 + 6, 2000)) << 8)
        mobile = np.flatnonzero(self._some(random.beta(0.4, 1, count)[user], len(user)))
        gateway = gateways[self._skewed(len(gateways), count)]
        address[mobile] = gateway[user[mobile]] + random.integers(1, 60, len(mobile))
        desks = values.nearby(np.full(self.office.max() + 2, values.HOMES_V4 + (200 << 16)), random)
        at_work = (self.office[user] >= 0) & self._some(0.7, len(user))
        address[at_work] = desks[self.office[user[at_work]]]
        hidden = np.flatnonzero(self._some(0.015, count)[user])  # one VPN's exits
        address[hidden] = (desks[-1] >> 8 << 8) + random.integers(1, 9, len(hidden))
        distinct, code = np.unique(address, return_inverse=True)
        return _coded(values.ip_texts(distinct), np.where(self._some(0.01, len(user)), -1, code))

    def emails(self) -> Detail:
        count, random = self.count, self.random
        rare = values.rare_domains(count // 40 + int(self.office.max()) + 3, random)
        domain = len(rare) + random.choice(len(_PROVIDERS), count, p=_PROVIDER_SHARES)
        own = self._some(0.07, count)[self.household]
        domain[own] = len(rare) - 1 - self._skewed(count // 40 + 1, count)[self.household[own]]
        domain = np.where((self.office >= 0) & self._some(0.5, count), self.office, domain)
        domains = pa.concat_arrays([rare, pa.array(_PROVIDERS, pa.large_string())])
        # Some relatives use one mailbox, and some people tag their address for each shop.
        owner = np.where(self._some(0.08, count), self.household, np.arange(count))
        tagged = (owner != np.arange(count)) | self._some(0.02, count)
        tags = pa.array(["", "+shop", "+reviews", "+2", "+home"]).take(tagged * random.integers(1, 5, count))
        names = values.mail_names(count, count, random).take(owner)
        return _coded(values.joined_text(names, tags, "@", domains.take(domain[owner])), self.log.user)

    def signups(self) -> Detail:
        log, count, random = self.log, self.count, self.random
        first = (
            np.full(count, START) if log.time is None else np.minimum(Habits(log).user_first, log.time.max())
        )
        # Many join in order to review, or on buying.
        wait = random.choice([600, 12 * DAY, 500 * DAY], count, p=[0.25, 0.2, 0.55])
        if log.time is None:
            first -= random.uniform(0, 730 * DAY, count)
        joined = first - random.exponential(wait)
        promotions = np.sort(random.choice(joined, 8)) // DAY * DAY
        latest = np.searchsorted(promotions, first - DAY) - 1
        drawn = np.flatnonzero((latest >= 0) & self._some(0.06, count))
        joined[drawn] = promotions[latest[drawn]] + DAY * random.beta(4, 3, len(drawn))
        joined = np.maximum(
            joined, np.quantile(joined, 0.03)
        )  # a move to new software stamped the oldest alike
        step = 1 if log.has_clock_times else DAY
        distinct, code = np.unique(np.minimum(joined, first) // step * step, return_inverse=True)
        return Detail(code.astype(np.int32)[log.user], pa.chunked_array([distinct]))

    def verified(self) -> Detail:
        bought = self._some(self.random.beta(8, 2, self.log.n_items)[self.log.item], len(self.log))
        return Detail(bought.astype(np.int32), pa.chunked_array([[False, True]]))

    def cards(self) -> Detail:
        card = self.random.integers(1, 1 << 40, self.count)
        card = np.where(self._some(0.4, self.count), card[self.household], card)
        card[self._some(0.04, self.count)] = 0  # gift vouchers
        return self._hex(card[self.log.user], 10, missing=self._some(0.25, self.count)[self.log.user])

    def texts(self, characters: int) -> Detail:
        log, random = self.log, self.random
        share = min(0.9, characters / 100)
        writes = self._some(share, len(log))
        written = np.flatnonzero(writes)
        mean = max(characters / max(share, 0.01) / (1 - _STOCK) / reviews.SENTENCE, 1)
        sentences = (1 + random.negative_binomial(2, 2 / (1 + mean), len(written))) * ~self._some(
            _STOCK, len(written)
        )
        texts = reviews.review_texts(log.side[written], log.item[written], sentences, random)
        code = np.where(writes, offsets(writes.astype(np.int8))[:-1], -1)
        pastes = self._some(0.02, self.count)[log.user]  # one text on all that they buy
        code[pastes] = code[log.user_start[log.user[pastes]]]
        jokes = np.flatnonzero(self._some(0.002, len(log)))
        code[jokes] = len(texts) + self._skewed(len(reviews.MEMES), len(jokes))
        memes = pa.array(reviews.MEMES, pa.large_string())
        return Detail(code.astype(np.int32), pa.chunked_array([*texts.chunks, memes]))

    def _some(self, share: float | Floats, count: int) -> Bools:
        return self.random.random(count, dtype=np.float32) < share

    def _skewed(self, choices: int, count: int) -> Ints:
        """Numbers below `choices`, by Zipf's law."""
        return np.asarray((choices + 1) ** self.random.random(count), dtype=np.int64) - 1

    def _hex(self, numbers: Ints, digits: int, missing: Bools) -> Detail:
        distinct, code = np.unique(numbers, return_inverse=True)
        texts = pa.chunked_array([values.hex_texts(distinct, digits)])
        return Detail(np.where(missing, -1, code).astype(np.int32), texts)


def _coded(texts: pa.Array, chosen: Ints) -> Detail:
    """From each rating's place in `texts`, or -1."""
    rank = pc.rank(texts, tiebreaker="dense").to_numpy().astype(np.int32) - 1
    some = np.empty(rank.max() + 1, np.int64)
    some[rank] = np.arange(len(rank))
    return Detail(np.append(rank, np.int32(-1))[chosen], pa.chunked_array([texts.take(some)]))
