"""A file of verdicts becomes labels."""

import numpy as np
import pyarrow.compute as pc

from detectcore.errors import DetectcoreError
from detectcore.log.cells import as_text
from detectcore.log.formats import Readable, read_sheets
from detectcore.log.ids import are_rounded, plain, read_ids
from detectcore.log.names import name_rank
from detectcore.log.sheet import Sheet
from detectcore.wording import listed

_ATTACKER = ["attacker", "1", "+1", "1.0", "1,0", "true", "t", "yes", "y", "wahr", "vrai", "verdadero"]
_GENUINE = ["genuine", "0", "0.0", "0,0", "false", "f", "no", "n", "falsch", "faux", "falso"]
_VERDICTS = dict.fromkeys(_ATTACKER, True) | dict.fromkeys(_GENUINE, False)
_FORM = "A label file has the columns user and label, with attacker/genuine, 1/0, true/false or yes/no."


def read_labels(source: Readable) -> dict[str, bool]:
    """User id to True (attacker) or False. A row with an empty label is left out; any other doubt is an error."""
    errors = []
    for _, sheet in read_sheets(source):
        try:
            if isinstance(sheet, DetectcoreError):
                raise sheet
            return _labels(sheet)
        except DetectcoreError as error:
            errors.append(error)
    raise errors[0] if errors else DetectcoreError(f"The file holds no table. {_FORM}")


def _labels(sheet: Sheet) -> dict[str, bool]:
    for line, cause, _ in sheet.damaged:
        raise DetectcoreError(f"Line {line:,} of the label file cannot be read: {cause}. {_FORM}")
    users, verdicts = sheet.load(_columns(sheet)).columns
    ids = read_ids(users, sheet.from_spreadsheet)
    for row in ids.rows_with(are_rounded(ids.ids)):
        raise DetectcoreError(
            f"A spreadsheet rounded the user id on line {sheet.lines[row]:,} of the label file. "
            "Save it again with ids as text."
        )
    written = plain(as_text(verdicts), sheet.from_spreadsheet).to_pylist()
    labels: dict[str, bool] = {}
    for line, user, text in zip(sheet.lines, ids.ids.take(ids.codes).to_pylist(), written, strict=True):
        if not text or (text.lower() not in _VERDICTS and name_rank(text, "label") == 0):
            continue  # not judged yet, or a header repeated where two files were joined
        where = f"Line {line:,} of the label file"
        if (verdict := _VERDICTS.get(text.lower())) is None:
            raise DetectcoreError(f"{where} has the label {text[:50]!r}. {_FORM}")
        if not user:
            raise DetectcoreError(f"{where} has a label but no user. Fill it in or delete the line.")
        if labels.setdefault(user, verdict) != verdict:
            raise DetectcoreError(f"{where} contradicts an earlier label of {user!r}. Keep one of the two.")
    return labels


def _columns(sheet: Sheet) -> list[str]:
    """The user column and the label column."""
    cells = {
        name: pc.utf8_lower(pc.utf8_trim_whitespace(as_text(sheet.sample[name]))).to_pylist()
        for name in sheet.columns
    }
    filled = [name for name in sheet.columns if any(cells[name])]
    user, label = (_named(sheet.columns, role) for role in ("user", "label"))
    if user is None and "id" in map(str.lower, filled):
        user = next(name for name in filled if name.lower() == "id")
    if len(filled) == 2 and not (user and label):
        first, second = filled
        shares = [np.mean([cell in _VERDICTS for cell in cells[name]]) for name in filled]
        swapped = user == second or label == first or (not user and not label and shares[0] > shares[1])
        user, label = (second, first) if swapped else (first, second)
        # Under a name such as "genuine" or "trusted", a 1 would mean the opposite.
        if (
            sheet.has_header
            and _named([label], "label") is None
            and not {"attacker", "genuine"} & set(cells[label])
        ):
            raise DetectcoreError(f"It is not clear what the column {label!r} says. Rename it. {_FORM}")
    if user is None or label is None:
        raise DetectcoreError(f"The label file has the columns: {listed(sheet.columns, 30)}. {_FORM}")
    return [user, label]


def _named(columns: list[str], role: str) -> str | None:
    ranks = {name: rank for name in columns if (rank := name_rank(name, role)) is not None}
    return min(ranks, key=ranks.__getitem__, default=None)
