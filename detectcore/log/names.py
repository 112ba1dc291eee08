"""What exports call their user, item, rating and time columns."""

import re
import unicodedata
from functools import lru_cache

# Each list runs from the surest word to the least sure.
_USERS = """user reviewer rater customer account member author steam profile buyer shopper voter client consumer
    visitor player reader guest person contributor commenter source utilisateur benutzer nutzer kunde usuario
    cliente utente gebruiker 用户 пользователь"""
_ITEMS = """item product movie film book app business listing game anime hotel restaurant place gmap venue recipe
    beer wine course track song album video show series article offering property location shop store seller
    vendor merchant company target ratee rated object entity produit produkt artikel producto produto prodotto
    articulo 商品 товар"""
_ITEM_CODES = "asin parentasin sku isbn isbn13 gtin ean upc iid pid tconst imdbid"
_RATINGS = """rating stars star starrating overall score ratingvalue rate votedup recommended isrecommended
    recommend recommendation liked like thumbs thumb thumbsup grade vote points note bewertung sterne
    calificacion puntuacion valoracion estrellas nota voto etoiles 评分 оценка"""
_TIMES = """unixreviewtime timestamp time datetime date created creation rated reviewed posted submitted submission
    published unixtime unix epoch ts at when day datum zeit zeitpunkt fecha data 时间 日期 дата
    added updated modified edited"""
_LABELS = "label verdict attacker isattacker class fake spam fraud"

_ID_ENDINGS = [
    "id",
    "uuid",
    "guid",
    "key",
    "number",
    "no",
    "nr",
    "nummer",
    "code",
    "ref",
    "sku",
    "asin",
    "steamid",
]
_NAME_ENDINGS = [
    "handle",
    "slug",
    "url",
    "email",
    "login",
    "username",
    "name",
    "displayname",
    "nickname",
    "title",
]
_TIME_ENDINGS = ["", "at", "on", "time", "date", "timestamp", "datetime"]


def _entities(words: str, codes: str, bare: str) -> list[str]:
    """Ids first, so that an id column wins over a name column."""
    ids = [name for word in words.split() for end in _ID_ENDINGS for name in (word + end, end + word)]
    named = [word + ending for ending in ("", *_NAME_ENDINGS) for word in words.split()]
    return [*ids[: 4 * len(_ID_ENDINGS)], *codes.split(), *ids, *named, *bare.split()]


_WEAK_USERS = "email login nickname screenname displayname name"
_NAMES = {
    "user": _entities(_USERS, "uid", _WEAK_USERS),
    "item": _entities(_ITEMS, _ITEM_CODES, "title"),
    "rating": _RATINGS.split(),
    "time": [
        name for word in _TIMES.split() for ending in _TIME_ENDINGS for name in (word + ending, ending + word)
    ],
    "label": _LABELS.split(),
}
_RANKS = {
    role: {name: rank for rank, name in reversed(list(enumerate(names)))} for role, names in _NAMES.items()
}
_FILLER = {
    "review",
    "reviews",
    "of",
    "the",
    "my",
    "your",
    "utc",
    "gmt",
    "ms",
    "s",
    "millis",
    "seconds",
    "given",
}
_RATING_OWNERS = {
    "user",
    "customer",
    "reviewer",
    "overall",
    "product",
    "item",
    "book",
    "movie",
    "star",
    "num",
    "number",
}
_PERSONAL = re.compile(r"(my|your)rating|exclusiveshelf|dateread|letterboxduri|watcheddate")


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """
    >>> words_of("reviewerID"), words_of("user_id:token"), words_of("Rating (1-5)")
    (('reviewer', 'id'), ('user', 'id'), ('rating',))
    """
    name = re.sub(r":(token|float)$|\(.*?\)|\[.*?\]|out of \d+", "", name[:100])
    name = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def name_rank(name: str, role: str) -> float | None:
    """How well a column's name suits a role: 0 is best, None not at all."""
    ranks, words = _RANKS[role], words_of(name)
    plain = [word for word in words if word not in _FILLER]
    spellings = ["".join(words), "".join(plain), "".join(plain).removeprefix("review")]
    if role == "rating" and plain[1:] and plain[0] in _RATING_OWNERS and plain[1:] != ["ratings"]:
        spellings.append("".join(plain[1:]))
    if role == "time" and plain[:1] in (["rating"], ["vote"]):
        spellings.append("".join(plain[1:]))
    for doubt, spelling in enumerate(spellings):
        if spelling in ranks:
            return ranks[spelling] + doubt / 10
    if "." in name:  # a field of a nested record, such as data.user_id
        inner = name_rank(name.split(".", 1)[1][:100], role)
        return None if inner is None else inner + len(ranks)
    return None


def is_known_name(name: str) -> bool:
    return any(name_rank(name, role) is not None for role in _RANKS)


def holds_names(column: str) -> bool:
    """Whether a user column has display names, which two people can share."""
    return "".join(words_of(column)).endswith(("name", "author"))


def is_personal_list(columns: list[str]) -> bool:
    """Whether these are the columns of one person's list of books or films."""
    names = {"".join(words_of(column)) for column in columns}
    return any(map(_PERSONAL.fullmatch, names)) or {"title", "year"} <= names
