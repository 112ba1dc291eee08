import os
import signal
import sys

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client

from detectcore import DetectcoreError, Settings, detect, detect_on_cluster, read_log
from detectcore.attacks.attack import Attack
from detectcore.attacks.honest import honest_log
from detectcore.attacks.plant import plant
from detectcore.attacks.sample import sample_log_path
from detectcore.cli import main
from detectcore.cluster.frames import frame_of
from detectcore.cluster.run import Job, saved
from detectcore.cluster.sizes import Sizes
from detectcore.progress import listening
from detectcore.reading.options import ReadOptions
from detectcore.workspace.store import Workspace
from detectcore.workspace.stored_run import result_of
from detectcore.workspace.update import update

SMALL = Sizes(file_bytes=1 << 20, ratings=50_000)


def flagged(result):
    return set(result.flagged_users["user"])


def listening_at(process):
    return {f"tls://{s.laddr.ip}:{s.laddr.port}" for s in process.net_connections() if s.status == "LISTEN"}


def in_common(one, other):
    return len(flagged(one) & flagged(other)) / len(flagged(one) | flagged(other))


@pytest.fixture(scope="module")
def run(client, shop):
    return Job(shop[0], client, sizes=SMALL).run()


def test_it_flags_as_one_machine_does_across_files_and_repeated_pairs(run, shop):
    _, attackers, alone = shop
    assert len(flagged(alone) & attackers) >= 0.9 * len(attackers)
    assert in_common(run.result(), alone) >= 0.98
    assert run.whole_ratings == len(alone.log)
    assert len(run.log) < len(alone.log) / 4


def test_the_extract_has_every_rating_of_the_members_and_targets(run, shop):
    groups, whole = run.result().groups, shop[2].log.to_frame()
    wanted = whole[whole["user"].isin(groups["members"].sum()) | whole["item"].isin(groups["targets"].sum())]
    assert len(wanted.merge(run.log.to_frame())) == len(wanted) > 0


def test_the_saved_extract_gives_the_same_result_and_says_what_it_is(run):
    workspace = saved(run, "Shop").workspace
    stored = result_of(workspace.files, "auto", {}, workspace.settings)
    pd.testing.assert_frame_equal(stored.flagged_users, run.result().flagged_users)
    assert stored.notes[0].startswith("This is an extract")
    assert all(group.evidence for group in stored.campaigns)


def test_local_workers_listen_on_loopback_only_and_serve_no_pages(client):
    cluster = client.cluster
    client.wait_for_workers(2, timeout=60)
    addresses = [
        cluster.scheduler_address,
        *client.nthreads(),
        *(w.address for w in cluster.workers.values()),
    ]
    assert all(address.startswith("tls://127.0.0.1:") for address in addresses)
    workers = map(psutil.Process, client.run(os.getpid).values())
    assert set().union(*map(listening_at, workers)) == set(client.nthreads())
    assert cluster.scheduler.http_server.port not in {
        int(address.rpartition(":")[2]) for address in listening_at(psutil.Process())
    }


def test_a_killed_worker_changes_nothing(client, shop, run):
    doomed = list(client.run(os.getpid).values())[:1]

    def listen(step, done):
        if doomed and step == "Looking for shared votes":
            os.kill(doomed.pop(), signal.SIGKILL)

    with listening(listen):
        again = Job(shop[0], client, sizes=SMALL).run()
    assert not doomed
    assert again.log.digest == run.log.digest
    pd.testing.assert_frame_equal(again.result().users, run.result().users)


def test_a_log_without_times(client, shop):
    alone = detect(read_log(shop[0], ignore_times=True))
    found = Job(shop[0], client, options=ReadOptions(ignore_times=True), sizes=SMALL).run().result()
    assert found.log.time is None
    assert in_common(found, alone) >= 0.98


def test_farms_are_found_through_a_side_table_s_sellers_and_keep_their_traces(client, tmp_path):
    farms = [Attack.named(kind) for kind in ("farm", "farm-device")]
    log = plant(honest_log(25_000, ratings_per_user=2, seed=4), farms, 4).log
    frame = frame_of(log, np.argsort(log.time), ["seller", "device", "ip", "email", "signup", "text"])
    frame[["item", "seller"]].drop_duplicates("item").to_csv(items := tmp_path / "items.csv", index=False)
    for number, rows in enumerate(np.array_split(np.arange(len(frame)), 3)):
        frame.drop(columns="seller").iloc[rows].to_parquet(tmp_path / f"{number}.parquet")
    alone = detect(read_log(tmp_path, items=items))
    found = Job(tmp_path, client, tables={"items": items}, sizes=Sizes(1 << 20, 30_000)).run().result()
    assert len(flagged(alone)) > 200
    assert in_common(found, alone) >= 0.95
    assert len(found.campaigns) == len(farms)
    assert all(group.traces for group in found.campaigns)


def test_a_small_log_is_one_batch_with_its_optional_columns_labels_and_period(client):
    period = (None, str(read_log(sample_log_path()).to_frame()["time"].quantile(0.9).date()))
    log = read_log(sample_log_path(), period=period)
    choices = {"labels": {log.users[0]: True}, "settings": Settings(direction="push")}
    alone, found = (
        detect(log, **choices),
        detect_on_cluster(sample_log_path(), client, period=period, **choices),
    )
    assert flagged(found) == flagged(alone)
    assert found.groups["reason"].tolist() == alone.groups["reason"].tolist()
    assert set(found.log.details) == set(log.details)


def test_a_log_with_nothing_in_it_still_gives_a_workspace(client, tmp_path):
    (tmp_path / "few.csv").write_text("user,item,rating\n007,a,5\n7,a,1\n7,b,3\nbo,,2\n")
    result = detect_on_cluster(tmp_path / "few.csv", client, workspace="Few")
    assert list(result.log.users) == ["007", "7"]
    assert not result.flagged.any()
    assert any(note.startswith("Skipped 1 row") for note in result.notes)
    assert Workspace.open("Few").is_extract


def test_a_fault_in_one_file_names_it(client, tmp_path):
    (tmp_path / "1.csv").write_text("user,item,rating\nana,a,5\nbo,a,1\n")
    (tmp_path / "2.parquet").write_bytes(pd.read_csv(tmp_path / "1.csv").to_parquet()[:-20])
    with pytest.raises(DetectcoreError, match=r"2\.parquet.*damaged"):
        detect_on_cluster(tmp_path, client)
    with pytest.raises(DetectcoreError, match="The workers find no"):
        detect_on_cluster(tmp_path / "absent", client)


def test_detect_starts_local_workers_and_update_keeps_the_labels(client, tmp_path, capsys, monkeypatch):
    sample, out = str(sample_log_path()), tmp_path / "flagged.csv"
    assert main(["detect", sample, "--cluster", "local", "--out", str(out)]) == 0
    written = set(pd.read_csv(out, dtype=str)["user"])
    assert written == flagged(detect(read_log(sample)))
    assert "This is an extract" in capsys.readouterr().err

    [workspace], cleared = Workspace.saved(), min(written)
    assert main(["label", "--workspace", workspace.id, "--genuine", cleared]) == 0
    secured = lambda address, **rest: Client(address, security=client.security, **rest)  # noqa: E731
    monkeypatch.setattr("detectcore.cluster.connection.Client", secured)
    assert main(["update", sample, "--workspace", workspace.id, "--cluster", client.scheduler.address]) == 0
    assert main(["detect", "--workspace", workspace.id, "--out", str(out)]) == 0
    assert set(pd.read_csv(out, dtype=str)["user"]) == written - {cleared}
    assert len(Workspace.saved()) == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("detect logs --method kc-gcn", "needs the whole log on one machine"),
        ("update logs --workspace New --method cbs", "needs the whole log on one machine"),
        ("detect logs --all", "--all cannot"),
        ("detect --workspace Whole", "Give the folder"),
        ("detect s3://bucket/logs", "Mount the folder"),
        ("update a b --workspace New", "the one folder"),
        ("update logs --workspace Whole", "holds a whole log"),
        ("detect logs", "pip install '.[cluster]'"),
    ],
)
def test_refusals_come_before_any_worker_starts(words, cause, capsys, monkeypatch, tmp_path):
    (tmp_path / "few.csv").write_text("user,item,rating\nana,a,5\nbo,a,1\n")
    update("Whole", [tmp_path / "few.csv"])
    monkeypatch.delitem(sys.modules, "detectcore.cluster.connection")
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert main([*words.split(), "--cluster", "local"]) == 2
    assert cause in capsys.readouterr().err
