"""Plant attacks in a log, or in a generated honest one, and write it with its answer file."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from detectcore import wording
from detectcore.attacks.attack import CHOICES, KINDS, SEVERAL, TIES, Attack
from detectcore.attacks.lookalikes import LOOKALIKES
from detectcore.cli.reading import add_reading_options, read_given_log, reading_notes
from detectcore.cli.terminal import check_output, note, write_output
from detectcore.errors import DetectcoreError

if TYPE_CHECKING:
    import pyarrow as pa

    from detectcore.attacks.plant import Planted
    from detectcore.log.model import RatingLog

_ROWS_AT_ONCE = 1 << 20
_ADDITIONS = {"attack", "lookalike", "all_columns"}
# An option, the keyword of `honest_log` that it sets, and its help.
_HONEST = (
    ("--users", "n_users", "default: 2000"),
    ("--items", "n_items", "default: grows with the log"),
    ("--ratings-per-user", "ratings_per_user", "on average (default: 20); at 1.3 most accounts rate once"),
    ("--history", "history", "the days that the log covers (default: 730)"),
    ("--twin-listings", "twin_listings", "products whose variants show the same reviews"),
    ("--signup-list", "signup_list", "popular items that newcomers are all shown"),
    ("--launches", "launches", "new items that meet a rush of customers"),
    ("--invitations", "invitations", "items whose sellers ask buyers for reviews"),
    ("--partial-export", "partial_export", "keep only this many latest reviews of a few items"),
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("log", nargs="?", metavar="LOG", help="default: a generated honest log")
    parser.add_argument("--out", required=True, metavar="FILE", help="the attacked log: .csv or .parquet")
    parser.add_argument(
        "--answers", metavar="FILE", help="default: the name of --out, ending in -answers.csv"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.add_argument("--shuffle-ids", action="store_true", help="deal out everyone's id afresh")
    parser.add_argument("--display-names", action="store_true", help="write names for ids, many as Anonymous")
    parser.add_argument("--demo", action="store_true", help="write the sample that the dashboard opens")

    group = parser.add_argument_group("the attack", argument_default=SUPPRESS)
    group.add_argument(
        "--attack",
        action="append",
        choices=(*KINDS, "none"),
        metavar="KIND",
        help=f"{', '.join(KINDS)} or none; repeat it for several (default: ave)",
    )
    group.add_argument("--direction", choices=CHOICES["direction"], help="default: push")
    group.add_argument("--groups", type=int, metavar="N", help="default: 10")
    group.add_argument("--size", type=int, metavar="N", help="accounts in each campaign (default: 20)")
    group.add_argument("--coupling", choices=CHOICES["coupling"], help="members rate all targets, or 3 in 5")
    targets = group.add_mutually_exclusive_group()
    targets.add_argument("--targets", type=int, metavar="N", help="for each campaign (default: 3; loose, 5)")
    targets.add_argument("--target", action="append", metavar="ID", help="an item to attack; may be repeated")
    group.add_argument(
        "--popularity", choices=CHOICES["popularity"], help="of the targets (default: unpopular)"
    )
    group.add_argument(
        "--fillers",
        type=lambda text: int(text) if text.isdecimal() else text,
        metavar="N",
        help="for each account: a count, a share of the items (default: 2%%), or typical",
    )
    group.add_argument("--days", type=float, metavar="N", help="each campaign's length (default: 10)")
    group.add_argument("--accounts", choices=CHOICES["accounts"], help="default: new")
    group.add_argument(
        "--sellers", type=int, metavar="N", help="attack the items of so many sellers (a farm: 1)"
    )
    group.add_argument(
        "--tie",
        action="append",
        dest="ties",
        choices=(*TIES, SEVERAL),
        metavar="TIE",
        help=f"what the accounts share: {', '.join(TIES)} or {SEVERAL}; may be repeated",
    )
    group.add_argument("--tied", type=float, metavar="SHARE", help="of the accounts that bear each tie: 0.6")

    group = parser.add_argument_group("the honest background", argument_default=SUPPRESS)
    group.add_argument(
        "--lookalike",
        action="append",
        choices=(*LOOKALIKES, "all"),
        metavar="NAME",
        help=f"an honest pattern that looks like an attack: {', '.join(LOOKALIKES)} or all; may be repeated",
    )
    group.add_argument(
        "--all-columns",
        action="store_true",
        help="make up the optional columns that the log lacks, as a farm does anyway",
    )

    group = parser.add_argument_group("the generated log, without LOG", argument_default=SUPPRESS)
    for option, keyword, words in _HONEST:
        kind = float if keyword == "ratings_per_user" else int
        group.add_argument(option, dest=keyword, type=kind, metavar="N", help=words)
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    out = arguments.out
    if out == "-" and not arguments.answers:
        raise DetectcoreError("With --out -, name the answer file with --answers.")
    answers = arguments.answers or str(Path(out).parent / f"{Path(out).stem}-answers.csv")
    check_output(out, [arguments.log], also=".parquet")
    check_output(answers, [arguments.log, out])
    if arguments.seed < 0:
        raise DetectcoreError(f"--seed must be a whole number from 0 up, not {arguments.seed}.")

    from detectcore.attacks.demo import demo_tables
    from detectcore.export.csv import write_csv

    notes: list[str] = []
    if not arguments.demo:
        ratings, truth, notes = _simulated(arguments)
    elif (
        arguments.log
        or _attack_changes(arguments)
        or _honest_changes(arguments)
        or _ADDITIONS & vars(arguments).keys()
    ):
        raise DetectcoreError(
            "--demo has its own log and attacks. Leave out the options that describe others."
        )
    else:
        ratings, truth = demo_tables(arguments.seed)
    write_output(out, partial(_write_parquet if out.lower().endswith(".parquet") else write_csv, ratings))
    write_output(answers, partial(write_csv, truth))
    attackers = wording.counted(len(truth) - truth["campaign"].null_count, "attacker")
    note(
        *notes, f"Wrote {wording.counted(len(ratings), 'rating')} to {out}, and its {attackers} to {answers}."
    )


def _simulated(arguments: Namespace) -> tuple[pa.Table, pa.Table, list[str]]:
    from detectcore.attacks.columns import with_columns
    from detectcore.attacks.lookalikes import with_lookalikes
    from detectcore.attacks.plant import plant
    from detectcore.attacks.tables import simulated_tables

    kinds, seed = getattr(arguments, "attack", ["ave"]), arguments.seed
    attacks = [Attack.named(kind, **_attack_changes(arguments)) for kind in kinds if kind != "none"]
    log = _honest(arguments)
    notes = reading_notes(log)
    if "all_columns" in arguments or any(attack.needs_columns for attack in attacks):
        log = with_columns(log, seed)
    named = getattr(arguments, "lookalike", [])
    log = with_lookalikes(log, None if "all" in named else named, seed)
    planted = plant(log, attacks, seed)
    tables = simulated_tables(planted, seed, arguments.shuffle_ids, arguments.display_names)
    return *tables, [*notes, *_planting_notes(planted)]


def _planting_notes(planted: Planted) -> list[str]:
    from detectcore.log.details import LINK

    links = [role.removeprefix(LINK) for role in planted.log.details if role.startswith(LINK)]
    clients = sorted({seller for group in planted.groups if group.attack.sellers for seller in group.sellers})
    lifts = planted.lifts()[clients].items() if clients else ()
    return [
        *(f"The attackers moved seller {seller} by {lift:+.2f} stars." for seller, lift in lifts),
        *([f"Read the log with --links {','.join(links)} to use its links."] if links else []),
    ]


def _honest(arguments: Namespace) -> RatingLog:
    from detectcore.attacks.honest import honest_log

    changes = _honest_changes(arguments)
    if arguments.log is None:
        if arguments.columns or arguments.period or arguments.date_order or arguments.one_item:
            raise DetectcoreError("--columns, --period, --date-order and --one-item need a LOG to read.")
        scale, timed = arguments.scale or (1, 5), not arguments.ignore_times
        days = changes.pop("history", 730)
        return honest_log(**changes, days=days, scale=scale, timed=timed, seed=arguments.seed)
    if changes:
        option = next(option for option, keyword, _ in _HONEST if keyword in changes)
        raise DetectcoreError(f"{option} describes a generated log. Leave out either it or {arguments.log}.")
    return read_given_log(arguments)


def _honest_changes(arguments: Namespace) -> dict[str, Any]:
    return {keyword: getattr(arguments, keyword) for _, keyword, _ in _HONEST if keyword in arguments}


def _attack_changes(arguments: Namespace) -> dict[str, Any]:
    changes = {each.name: getattr(arguments, each.name) for each in fields(Attack) if each.name in arguments}
    changes |= {"ties": tuple(arguments.ties)} if "ties" in arguments else {}
    return changes | ({"targets": tuple(arguments.target)} if "target" in arguments else {})


def _write_parquet(table: pa.Table, stream: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet

    # Ids become text one batch at a time; as a dictionary, every batch would repeat them all.
    schema = pa.schema(
        column.with_type(pa.string()) if pa.types.is_dictionary(column.type) else column
        for column in table.schema
    )
    with pyarrow.parquet.ParquetWriter(stream, schema) as writer:
        for batch in table.to_batches(_ROWS_AT_ONCE):
            writer.write_batch(batch.cast(schema))
