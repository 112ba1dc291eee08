"""Newer files join a log, read as the earlier ones were."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from detectcore.errors import DetectcoreError
from detectcore.log.evidence import source_of
from detectcore.log.model import RatingLog
from detectcore.log.source import FileRead
from detectcore.reading.detail_roles import given_details
from detectcore.reading.folders import file_sheets
from detectcore.reading.options import ALL_ROLES, ROLES, ReadError, ReadOptions
from detectcore.workspace.files import (
    Files,
    InFolder,
    LogFile,
    StoredFile,
    file_digest,
    files_of,
    overlaid,
    rating_files,
    side_tables,
    stored_copy,
    with_options,
)
from detectcore.workspace.held import read_beside, read_files

_RELATED_SHARE = 0.1


def with_additions(
    files: Files,
    folder: Path,
    sources: Iterable[LogFile],
    given: ReadOptions,
    tables: Mapping[str, LogFile],
    extend: bool = True,
    removed: Collection[str] = (),
) -> Files:
    """The log's files with copies of these files and folders after them, or in their place.

    A file that the log holds already is not copied again. Of a folder, empty files and those whose digests
    were `removed` are passed over too. The period stays unless `given` has one.
    """
    sides = side_tables(files)
    for kind, table in tables.items():
        old = sides.get(kind)
        file = old if old and old.digest == file_digest(table) else stored_copy(table, given, folder, kind)
        sides[kind] = replace(file, options=overlaid(old.options if old else ReadOptions(), _for_side(given)))
    unwanted = {*removed, *(file.digest for file in sides.values())}
    earlier = {file.digest: file for file in rating_files(files)}
    ratings, model = dict(earlier) if extend else {}, files
    for source in chain.from_iterable(map(files_of, sources)):
        if (digest := file_digest(source)) in ratings:
            continue
        if digest in earlier:
            ratings[digest] = replace(earlier[digest], options=overlaid(earlier[digest].options, given))
        elif not isinstance(source, InFolder) or (digest not in unwanted and _has_rows(source, given)):
            file = stored_copy(source, replace(given, period=None), folder)
            ratings[digest] = replace(file, options=_checked_options(file, model, sides)) if model else file
            model = model or (file, *sides.values())
    period = given.period or next((file.options.period for file in earlier.values()), None)
    return (*with_options(ratings.values(), period=period), *(sides[kind] for kind in sorted(sides)))


def read_like_the_last(
    source: LogFile, given: ReadOptions, files: Files, sides: Mapping[str, StoredFile]
) -> tuple[ReadOptions, RatingLog]:
    """A newer file alone and whole, and the options that read it.

    Where it has the columns of the last of `files`, they keep their roles, and the analyst's corrections
    hold. Options that name the user and rating columns are taken as they are.
    """
    last, known = rating_files(files)[-1].options, source_of(read_files(files))
    model = known.files[-1]
    keys = {kind: table.id_column for kind, table in known.side_tables.items() if sides.get(kind) in files}

    def read(options: ReadOptions) -> tuple[ReadOptions, RatingLog]:
        options = replace(options, period=None)
        # A few ratings may not show which column of a large table holds their ids.
        keyed = overlaid(ReadOptions(columns=keys), options)
        return options, read_beside([(source, keyed)], sides if given_details(options) else {})

    if {"user", "rating"} <= set(given.columns or ()):
        return read(given)
    main = {role: name for role, name in model.roles.items() if role in ROLES}
    inherited = overlaid(replace(last, columns={**(last.columns or {}), **main}, date_order=None), given)
    try:
        options, log = read(inherited)
        if known.has_header or _same_columns(source_of(log).files[0], model):
            return _with_optional_roles(options, model, source_of(log).files[0]), log
    except ReadError as error:
        order = last.date_order or next(
            (each.date_order for each in known.files[::-1] if each.date_order), None
        )
        if (
            error.option == "date_order" and order and not given.date_order
        ):  # one week's dates seldom settle it
            return read_like_the_last(source, replace(given, date_order=order), files, sides)
        if error.side_table or _same_columns(error, model):
            raise
    return read(overlaid(ReadOptions(scale=last.scale, ignore_times=last.ignore_times), given))


@dataclass(frozen=True)
class Fit:
    """How the ids of one log are known to another."""

    items: int
    related: bool
    """Whether they share enough items to be of one site."""
    swapped: bool

    @classmethod
    def of(cls, new: RatingLog, log: RatingLog) -> Fit:
        items = int((log.item_codes(new.items) >= 0).sum())
        related = items >= _RELATED_SHARE * min(new.n_items, log.n_items)
        # Numbered ids match either way, so only a file that fits badly as it stands is called swapped.
        swapped = 2 * items < new.n_items and (log.item_codes(new.users) >= 0).mean() > 0.5
        return cls(items, related, bool(swapped and (log.user_codes(new.users) >= 0).mean() < 0.5))


def _checked_options(file: StoredFile, model: Files, sides: Mapping[str, StoredFile]) -> ReadOptions:
    try:
        options, log = read_like_the_last(file.path, file.options, model, sides)
    except DetectcoreError as error:
        raise error.about(file.name) from error.__cause__
    if "user" not in (file.options.columns or ()) and Fit.of(log, read_files(model)).swapped:
        raise ReadError(
            f"The accounts of {file.name} are the log's items, so its columns look swapped.",
            "columns",
            "Name them with --columns user=NAME,item=NAME.",
        )
    return options


def _for_side(given: ReadOptions) -> ReadOptions:
    """A side table keeps the names that were given with it, whichever files of ratings come and go."""
    columns = {role: name for role, name in (given.columns or {}).items() if role not in ROLES}
    return ReadOptions(columns=columns, links=given.links)


def _has_rows(file: InFolder, given: ReadOptions) -> bool:
    return next(file_sheets(file.folder, file.path, given.encoding), None) is not None


def _with_optional_roles(options: ReadOptions, model: FileRead, read: FileRead) -> ReadOptions:
    """A short file may have too few values by which to recognise a column again."""
    free = set(read.preview.columns) - set(read.roles.values())
    missed = {role: name for role, name in model.roles.items() if role in ALL_ROLES and name in free}
    return overlaid(ReadOptions(columns=missed, legacy=options.legacy), options)


def _same_columns(read: FileRead | ReadError, model: FileRead) -> bool:
    return read.preview.columns.equals(model.preview.columns)
