"""Folders of files, large files that stay on the disk, and reading in pieces."""

import pickle

import numpy as np
import pandas as pd
import pytest

from detectcore import DetectcoreError, read_log
from detectcore.cases.original import rating_rows
from detectcore.reading import combining, files, stretches
from detectcore.reading.options import ReadError, ReadOptions
from detectcore.reading.pieces import pieces, read_piece, settle
from tests.reading.samples import values

NUMBERS = np.arange(60)
FRAME = pd.DataFrame(
    {
        "user": [f"u{n:02}" for n in NUMBERS],
        "item": [f"p{n % 4}" for n in NUMBERS],
        "rating": 10 - NUMBERS // 6,
        "time": [f"{28 - n // 3:02}/02/2024" for n in NUMBERS],
        "text": [f'Line one\nand "two" of {n}' for n in NUMBERS],
        "device": [f"d{n % 7}" for n in NUMBERS],
    }
)
WHOLE = read_log(FRAME)


def same(log):
    return log.digest == WHOLE.digest and all(values(log, r) == values(WHOLE, r) for r in ("text", "device"))


@pytest.mark.parametrize("kind", ["csv", "csv.gz", "parquet"])
def test_a_folder_is_one_log_though_its_last_file_alone_shows_neither_scale_nor_date_order(tmp_path, kind):
    for number in range(6):
        part, path = FRAME[10 * number : 10 * number + 10], tmp_path / f"part-{number}.{kind}"
        part.to_parquet(path, index=False) if kind == "parquet" else part.to_csv(path, index=False)
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "quiet-day.csv").touch()
    log = read_log(tmp_path)
    assert same(log)
    assert log.source.file_of(log.row[-1:]) == [f"part-5.{kind}"]
    assert log.source.lines[log.row[10:12]].tolist() == ([1, 2] if kind == "parquet" else [2, 4])
    assert log.source.take(log.row)["user"].to_pylist() == list(log.users)


def test_columns_in_the_names_of_folders(tmp_path):
    FRAME.to_parquet(tmp_path, partition_cols=["item"], index=False)
    assert same(read_log(tmp_path))


def test_a_folder_with_several_layouts_a_side_table_and_a_stranger(tmp_path):
    FRAME[:30].to_csv(tmp_path / "a.csv", index=False)
    FRAME[30:].iloc[:, ::-1].to_parquet(tmp_path / "b.parquet")
    (tmp_path / "c.csv").write_text("user,item,rating,time,text,device\nx,p1,?,20/02/2024,,\n")
    (tmp_path / "shops.csv").write_text("item,seller\np1,s1\n")
    log = read_log(tmp_path, items=tmp_path / "shops.csv", scale=(1, 10))
    assert same(log)
    assert log.source.skipped[["file", "line"]].values.tolist() == [["c.csv", 2]]
    with pytest.raises(ReadError, match=r"^shops\.csv: No user"):
        read_log(tmp_path, scale=(1, 10))


@pytest.fixture
def large(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "HELD_BYTES", 100)
    monkeypatch.setattr(stretches, "BLOCK_BYTES", 200)
    monkeypatch.setattr(combining, "_KEPT_TABLE_BYTES", 100)
    FRAME.to_csv(tmp_path / "log.csv", index=False)
    return tmp_path / "log.csv"


def test_a_large_file_is_read_again_for_its_rows_unless_it_has_changed(large):
    log = read_log(large)
    assert same(log)
    assert log.source.take(np.array([59, 3, 59]), ["text"])["text"].to_pylist() == list(
        FRAME.text[[59, 3, 59]]
    )
    assert log.source.take(np.empty(0, int)).column_names == list(FRAME)
    FRAME[::-1][:50].to_csv(large, index=False)
    with pytest.raises(DetectcoreError, match="has changed"):
        log.source.take(log.row)


def test_a_large_log_s_table_has_every_column_though_only_some_files_do(large):
    FRAME[:30].assign(seller="s7", country="NO").to_parquet(large.with_suffix(".parquet"))
    FRAME[30:].to_csv(large, index=False)
    log = read_log(large.parent, scale=(1, 10))
    rows = rating_rows(log, np.array([59, 3])).fillna("")
    assert rows["text"].tolist() == list(FRAME.text[[59, 3]])
    assert rows[["seller", "country"]].values.tolist() == [["", ""], ["s7", "NO"]]


def test_pieces_read_with_settled_options_make_up_the_whole(large):
    parts = pickle.loads(pickle.dumps(pieces(large, size=500)))
    settled = settle(parts[0], ReadOptions())
    assert (len(parts) > 4, settled.scale, settled.date_order) == (True, (1, 10), "day-first")
    logs = [read_piece(piece, settled) for piece in parts]
    assert pd.concat([log.to_frame() for log in logs], ignore_index=True).equals(WHOLE.to_frame())
    with pytest.raises(ReadError) as caught:
        read_piece(parts[-1], ReadOptions())
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
