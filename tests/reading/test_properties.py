import csv
import gzip
import io
import json
from collections import defaultdict
from datetime import UTC, datetime
from statistics import mean
from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detectcore import DetectcoreError, read_labels
from detectcore.log.cells import guard, unguard
from detectcore.reading import ids, stretches
from tests.logs import build_log
from tests.reading.samples import INPUTS, read, rows

COLUMNS = ["user", "item", "rating", "time"]
names = st.from_regex(r"[0-9a-cZé=@'+\"]([0-9ab ,;|\"\n<]{0,4}[0-9a-c])?", fullmatch=True)
moments = st.integers(10**9, 18 * 10**8)
ratings = st.lists(
    st.tuples(names, names, st.sampled_from([1, 2, 3.5, 4, 5]), moments | st.just(15 * 10**8)),
    min_size=1,
    max_size=12,
)
TIME_FORMS = [
    lambda moment: int(moment.timestamp()),
    lambda moment: int(moment.timestamp()) * 1000,
    datetime.isoformat,
    lambda moment: f"{moment:%d %B %Y, %I:%M:%S %p}",
]


def delimited(separator, encoding, line_end):
    def write(frame):
        text = io.StringIO()
        frame = frame.assign(**{name: guard(pa.array(frame[name])).to_pylist() for name in ("user", "item")})
        csv.writer(text, delimiter=separator, lineterminator=line_end).writerows([frame, *frame.values])
        return text.getvalue().encode(encoding)

    return write


def workbook(frame):
    data = io.BytesIO()
    frame.assign(**{name: guard(pa.array(frame[name])).to_pylist() for name in ("user", "item")}).to_excel(
        data
    )
    return data.getvalue()


LAYOUTS = [
    delimited(",", "utf-8", "\n"),
    delimited(";", "utf-8-sig", "\r\n"),
    delimited("\t", "utf-16", "\r\n"),
    delimited("|", "utf-8", "\n"),
    lambda frame: json.dumps(frame.to_dict("records")).encode(),
    lambda frame: "\n".join(map(json.dumps, frame.to_dict("records"))).encode(),
    pd.DataFrame.to_parquet,
    workbook,
]


def obvious(given_ratings):
    by_pair = defaultdict(list)
    for user, item, rating, time in given_ratings:
        by_pair[user, item].append((time, rating))
    return [
        (*pair, mean(rating for time, rating in found if time == max(found)[0]), max(found)[0])
        for pair, found in sorted(by_pair.items())
    ]


def contents(log):
    return [(*row, time) for row, time in zip(rows(log), log.time, strict=True)]


@settings(max_examples=150)
@given(
    ratings, st.sampled_from(LAYOUTS), st.sampled_from(TIME_FORMS), st.permutations(COLUMNS), st.booleans()
)
def test_any_layout_reads_back_equal(given_ratings, write, time_form, order, packed):
    frame = pd.DataFrame(given_ratings, columns=COLUMNS)
    frame["time"] = [time_form(datetime.fromtimestamp(time, UTC)) for time in frame["time"]]
    data = write(frame[order])
    assert contents(read(gzip.compress(data) if packed else data)) == obvious(given_ratings)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "b", "Guest"]),
            st.sampled_from("xy"),
            st.sampled_from([1.1, 2.3, 4.7]),
            st.sampled_from([10**9, 11 * 10**8]),
        ),
        min_size=1,
    ),
    st.data(),
)
def test_row_order_changes_nothing(given_ratings, data):
    orders = given_ratings, data.draw(st.permutations(given_ratings))
    assert len({read(pd.DataFrame(order, columns=COLUMNS).to_csv()).digest for order in orders}) == 1


@st.composite
def damaged_files(draw):
    data = bytearray(draw(st.sampled_from(sorted(INPUTS.rglob("[!.]*.*")))).read_bytes())
    scraps = st.binary(max_size=4) | st.sampled_from(
        [b'"', b"\n", b"\r", b",", b":", b"::", b"-", b"9" * 30, b"{"]
    )
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        data[start : start + draw(st.sampled_from([0, 1, 4, 10**4]))] = draw(scraps)
    return bytes(data)


documents = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | names,
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from([*COLUMNS, "", "0", "data", "columns"]), inner)
    ),
    max_leaves=15,
)


@settings(max_examples=300)
@given(
    st.binary()
    | st.text('a1 ,;:"\t\n\r').map(str.encode)
    | documents.map(json.dumps).map(str.encode)
    | damaged_files()
)
def test_any_bytes_give_a_result_or_a_message(data):
    for reader in (lambda: read(data).source.table, lambda: read_labels(io.BytesIO(data))):
        try:
            assert reader() is not None
        except DetectcoreError as error:
            assert str(error)


@given(st.lists(st.text("=+-@'\t\ra1"), min_size=1))
def test_the_guard_disarms_formulas_and_is_undone_exactly(cells):
    guarded = guard(pa.array(cells))
    assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in guarded.to_pylist())
    assert unguard(guarded).to_pylist() == cells


@given(
    st.lists(
        st.tuples(names, st.text('ab ,"\n', max_size=12), st.sampled_from("15x")), min_size=1, max_size=30
    ),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.integers(8, 80),
)
def test_where_a_file_is_cut_into_blocks_changes_nothing(reviews, quoting, block_bytes):
    text = io.StringIO()
    writer = csv.writer(text, quoting=quoting, lineterminator="\n")
    writer.writerow(["user", "item", "rating", "text"])
    writer.writerows([f"u{number}", "a", 3, "fine"] for number in range(31))
    writer.writerows([user, "a", rating, review] for user, review, rating in reviews)
    whole = read(text.getvalue()).source
    with patch.object(stretches, "BLOCK_BYTES", block_bytes):
        cut = read(text.getvalue()).source
    assert cut.table["text"].to_pylist()[31:] == [review for _, review, _ in reviews]
    assert cut.lines.tolist() == whole.lines.tolist()
    assert cut.skipped.equals(whole.skipped)


@given(
    st.sampled_from(["", "a" * 70]),
    st.lists(
        st.tuples(st.sampled_from(["", "b" * 9]), st.text("01\0é", max_size=3)).map("".join), min_size=1
    ),
    st.sampled_from([1, 1000]),
)
def test_the_sort_of_ids_matches_python(start, ends, sample_rows):
    cells = [start + end for end in ends]
    with patch.object(ids, "_SAMPLE_ROWS", sample_rows):
        found = ids.coded(pa.chunked_array([["x", *cells], cells])[1:])
    assert found.ids.to_pylist() == sorted(set(cells))
    assert found.ids.take(found.codes).to_pylist() == cells * 2


@pytest.mark.parametrize("shared", ["", "x" * 70])
def test_ids_that_differ_only_past_the_quick_sort_s_reach_are_still_sorted(shared):
    random = np.random.default_rng(0)
    beginnings = [random.bytes(12).hex() for _ in range(300)]
    cells = [shared + random.choice(beginnings) + str(random.integers(12)) for _ in range(2000)]
    found = ids.coded(pa.chunked_array([cells]))
    assert found.ids.to_pylist() == sorted(set(cells))
    assert found.ids.take(found.codes).to_pylist() == cells


@given(ratings)
def test_building_a_log_with_every_rating_repeated(given_ratings):
    user, item, rating, time = zip(*given_ratings * 2, strict=True)
    log = build_log(user, item, np.array(rating), np.array(time))
    assert contents(log) == obvious(given_ratings)
    assert [user[row] for row in log.row] == list(log.users[log.user])
