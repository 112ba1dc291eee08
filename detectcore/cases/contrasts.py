"""What sets a case's ratings apart from the others on its items, the file's other columns included."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy  # its statistics load when first used

from detectcore import wording
from detectcore.arrays import Bools, Ints
from detectcore.cases.case import Case
from detectcore.cases.original import column_of, other_columns
from detectcore.cases.ties import masked, shared_among
from detectcore.log import traces
from detectcore.log.details import SIGNUP, TEXT, VERIFIED
from detectcore.log.model import DAY, RatingLog, timestamps
from detectcore.signals.sharing import YOUNG, account_age

_MOST_COMPARED = 1500
_FEWEST_OTHERS = 10
_FEW_VALUES = 5
_LEAST_GAP = 0.2
_WORD_BREAK = " +|[\u3040-\u9fff]"  # Chinese and Japanese have no spaces
_FEWEST_BREAKS = 3  # four words: anyone may write "Works as described"
_STOCK_SHARE = 0.01  # of other customers
_CHANCE = 0.001  # low, since many columns and values are tried


@dataclass(frozen=True)
class Contrast:
    what: str
    """May quote the file's text."""
    here: str
    elsewhere: str
    gap: float
    """0 to 1."""


@dataclass(frozen=True)
class Copies:
    """Identical texts in one column, from different accounts. Short texts and stock phrases do not count."""

    column: str
    identical: int
    written: int
    commonest: list[tuple[str, int]]
    elsewhere: float | None = None
    """The share that is identical among the ratings compared with."""

    @property
    def sentence(self) -> str:
        if not self.identical:
            return (
                f"No two accounts wrote the same “{self.column}”, stock phrases aside "
                f"({wording.counted(self.written, 'text')})."
            )
        elsewhere = "" if self.elsewhere is None else f", against {self.elsewhere:.0%} among the others"
        return (
            f"Identical to another account's: {self.identical:,} of {wording.counted(self.written, 'text')} "
            f"in “{self.column}” ({self.identical / self.written:.0%}{elsewhere})."
        )


@dataclass(frozen=True)
class Comparison:
    against: str
    """Which ratings the case's were compared with."""
    contrasts: list[Contrast]
    copies: list[Copies]


def compare(case: Case) -> Comparison:
    """Only differences that are large, and unlikely to be chance; the largest first."""
    log, random = case.log, np.random.default_rng(0)
    others, against = np.setdiff1d(log.ratings_of(case.targets), case.ratings), "Other ratings there"
    if len(others) < _FEWEST_OTHERS:
        others = np.setdiff1d(
            random.choice(len(log), min(len(log), _MOST_COMPARED), replace=False), case.ratings
        )
        against = "Rest of the log"
    ours, others = (random.permutation(side)[:_MOST_COMPARED] for side in (case.ratings, others))
    positions = np.append(ours, others)
    here = np.arange(len(positions)) < len(ours)
    columns = _columns(log, positions)
    kept = [
        name
        for name in columns
        if name == _text_name(log) or not _echoes_item_or_time(log, positions, columns[name], here)
    ]
    columns = columns[kept]
    texts = [str(name) for name in columns if name == _text_name(log) or _is_prose(columns[name])]
    found = (
        _of_accounts(log, positions, here) + _of_details(log, ours, others)
        if len(ours) and len(others)
        else []
    )
    for column, values in columns.items() if found else ():
        found += _of_column(str(column), values, here, column in texts)
    copies = []
    for name in texts:
        stock = _stock_phrases(columns[name][~here], log.user[others])
        own = _copies(name, columns[name][here], log.user[ours], len(ours), stock)
        if own.written:
            rest = _copies(name, columns[name][~here], log.user[others], own.written, stock)
            copies.append(replace(own, elsewhere=rest.identical / rest.written) if rest.written else own)
    return Comparison(against, sorted(filter(None, found), key=lambda contrast: -contrast.gap), copies)


def _text_name(log: RatingLog) -> str | None:
    return column_of(log, TEXT) if TEXT in log.details else None


def _columns(log: RatingLog, positions: Ints) -> pd.DataFrame:
    """The review's text and the columns that no method reads."""
    columns = other_columns(log, positions, unread_only=True)
    if name := _text_name(log):
        columns[name] = pd.array(log.details[TEXT].at(positions).fill_null(""), dtype="str")
    return columns


def _of_details(log: RatingLog, ours: Ints, others: Ints) -> list[Contrast | None]:
    positions = np.append(ours, others)
    here = np.arange(len(positions)) < len(ours)
    found = []
    # A larger pile holds more matches by chance, so the others are compared in piles of the case's size.
    piles = np.append(np.full(len(ours), -1), np.arange(len(others)) // len(ours))
    for kind, ratings in shared_among(log, positions, piles).items():
        what = f"Shares a rare {traces.name(kind)} with another of these accounts"
        found.append(_share(what, np.isin(positions, ratings), here))
    if SIGNUP in log.details:
        age = account_age(log, positions)
        found.append(_share(f"Signed up under {YOUNG / DAY:g} days before", age < YOUNG, here))
        found.append(_median("Days since sign-up", pd.Series(np.floor(age / DAY)), here))
    if VERIFIED in log.details:
        verified = log.details[VERIFIED].at(positions)
        found.append(_share("Not a verified purchase", ~verified.fill_null(True).to_numpy(), here))
        found.append(_share("A verified purchase", verified.fill_null(False).to_numpy(), here))
    return found


def _is_prose(values: pd.Series[str]) -> bool:
    """Whether a column holds people's writing rather than codes or categories."""
    written = values[values != ""]
    return len(written) > 0 and written.str.count(_WORD_BREAK).mean() >= 2.5


def _of_accounts(log: RatingLog, positions: Ints, here: Bools) -> list[Contrast | None]:
    ratings = log.rating[positions]
    usual = pd.Series(ratings[here]).mode().iloc[0]
    found = [
        _share(f"Rated exactly {usual:g}", ratings == usual, here),
        _share("Account has rated nothing else", log.user_count[log.user[positions]] == 1, here),
    ]
    if log.time is not None:
        users, user = np.unique(log.user[positions], return_inverse=True)
        starts = np.cumsum(log.user_count[users]) - log.user_count[users]
        first = np.minimum.reduceat(log.time[log.ratings_by(users)], starts)
        fresh = _share(
            "Account first rated under a week before", log.time[positions] - first[user] < 7 * DAY, here
        )
        found.append(None if found[1] else fresh)  # one rating already implies it
    return found


def _of_column(name: str, values: pd.Series[str], here: Bools, prose: bool) -> list[Contrast | None]:
    empty = (values == "").to_numpy()
    if prose:
        length = values.str.len().astype(float).where(~empty)
        return [_share(f"“{name}” is empty", empty, here), _median(f"Characters in “{name}”", length, here)]
    ours, theirs = (values[side].value_counts(normalize=True) for side in (here, ~here))
    value = str(ours.sub(theirs, fill_value=0).idxmax())
    found = [_share(f"“{name}” is {masked(value)[:60] or 'empty'}", (values == value).to_numpy(), here)]
    numbers = pd.to_numeric(values.where(~empty), errors="coerce")
    if numbers.count() == (~empty).sum() and numbers.nunique() > _FEW_VALUES:
        found.append(_median(f"“{name}”", numbers, here))
    return [max(found, key=lambda contrast: contrast.gap if contrast else 0)]


def _echoes_item_or_time(log: RatingLog, positions: Ints, values: pd.Series[str], here: Bools) -> bool:
    """A product's title, a second date or a running number would differ for any burst, and says nothing."""
    items = log.item[positions]
    # An item that only the case rated shows no variety either, if its texts are all pasted.
    if values.groupby(items).nunique().max() == 1 and pd.Series(items[~here]).duplicated().any():
        return True
    if log.time is None or values.nunique() <= _FEW_VALUES:
        return False
    times = log.time[positions]
    numbers = pd.to_numeric(values, errors="coerce")
    if numbers.count() == len(numbers):
        return bool(np.ptp(times) and numbers.corr(pd.Series(times), "spearman") > 0.95)
    dates = pd.to_datetime(values.head(50), format="mixed", errors="coerce", utc=True)
    return bool(((dates - timestamps(times[:50])).abs() < pd.Timedelta(days=2)).mean() > 0.5)


def _share(what: str, holds: Bools, here: Bools) -> Contrast | None:
    ours, theirs = holds[here], holds[~here]
    gap = float(ours.mean() - theirs.mean())
    chance = scipy.stats.hypergeom.sf(ours.sum() - 1, len(holds), holds.sum(), len(ours))  # Fisher's test
    if gap < _LEAST_GAP or chance > _CHANCE:
        return None
    return Contrast(what, f"{ours.mean():.0%}", f"{theirs.mean():.0%}", gap)


def _median(what: str, numbers: pd.Series[float], here: Bools) -> Contrast | None:
    ours, theirs = numbers[here].dropna(), numbers[~here].dropna()
    if ours.empty or theirs.empty or ours.median() == theirs.median():
        return None
    test = scipy.stats.mannwhitneyu(ours, theirs, method="asymptotic")
    gap = float(abs(2 * test.statistic / (len(ours) * len(theirs)) - 1))
    if gap < _LEAST_GAP or test.pvalue > _CHANCE:
        return None
    return Contrast(f"{what} (median)", f"{ours.median():,.10g}", f"{theirs.median():,.10g}", gap)


def _spelling(texts: pd.Series[str]) -> pd.Series[str]:
    return texts.str.lower().str.replace(r"\s+", " ", regex=True).str.strip().rename("spelling")


def _stock_phrases(others: pd.Series[str], users: Ints) -> pd.Index[str]:
    """What several of the other customers wrote too."""
    accounts = pd.Series(users, others.index).groupby(_spelling(others)).nunique()
    return accounts.index[accounts >= max(3, _STOCK_SHARE * len(others))]


def _copies(column: str, values: pd.Series[str], users: Ints, batch: int, stock: pd.Index[str]) -> Copies:
    """Texts are compared within batches of this size, since a larger pile holds more matches by chance."""
    texts = pd.DataFrame({"text": values, "user": users})[values != ""]
    spelling = _spelling(texts["text"])
    spelling = spelling.where((spelling.str.count(_WORD_BREAK) >= _FEWEST_BREAKS) & ~spelling.isin(stock))
    alike = texts.groupby([spelling, np.arange(len(texts)) // batch])
    copied = alike.agg(text=("text", "first"), ratings=("user", "size"), accounts=("user", "nunique"))
    copied = copied[copied["accounts"] > 1].sort_values("ratings", ascending=False, kind="stable")
    commonest = list(zip(copied["text"].head(3), copied["ratings"].head(3).tolist(), strict=True))
    return Copies(column, int(copied["ratings"].sum()), len(texts), commonest)
