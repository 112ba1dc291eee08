"""An analyst's month: from the sample to a decision and an export, and on to the next log."""

import io
import re

import pandas as pd
from playwright.sync_api import expect

from detectcore import read_labels
from detectcore.attacks.sample import sample_answers_path, sample_log_path
from detectcore.workspace.store import Workspace
from tests.cases.scenes import campaign, names
from tests.reading.samples import INPUTS

MARKUP = INPUTS / "other/markup-ids.csv"
NOTE = "Same text ![x](http://127.0.0.1:9/x.png) <b>again</b>"


def open_exports(tab):
    tab.section("Export")
    expect(tab.main).to_contain_text("Every file matches this page")


def exported(tab, title):
    open_exports(tab)
    return pd.read_csv(io.BytesIO(tab.download(title)), dtype=str, keep_default_na=False)


def look_up(tab, name):
    box = tab.sidebar.get_by_role("textbox", name="Look up")
    box.fill(name)
    tab.act(lambda: box.press("Enter"))
    return tab.page.get_by_role("dialog")


def confirm(tab, note):
    box = tab.main.get_by_role("textbox", name="Note")
    box.fill(note)
    tab.act(lambda: box.press("Enter"))
    tab.click("Confirm")


def click_cell(tab, table, row, x=20, row_height=28):
    """Tables are canvases."""
    tab.act(lambda: table.click(position={"x": x, "y": 35 + row_height * (row + 0.5)}, delay=50))


def test_a_whole_investigation(tab, server, tmp_path):
    tab.open()
    tab.click("Open the sample")
    tab.click("See the findings")
    # Two clicks from the start page, the worst case is on view.
    expect(tab.main.get_by_role("heading", level=1)).to_contain_text("campaigns on")
    expect(tab.main.get_by_role("heading", name="C1 · Campaign:")).to_be_in_viewport()
    expect(tab.main.locator(".barlayer").first).to_be_visible()
    expect(tab.main.locator(".heatmaplayer image")).to_be_visible()

    first, second = exported(tab, "Campaigns").head(2).to_dict("records")
    members, target = first["members"].split("; "), first["targets"].split("; ")[0]
    tab.section("Cases")
    expect(tab.main).to_contain_text(f"Labels {len(members)} accounts attacker")
    confirm(tab, NOTE)

    cleared = members[0]
    dialog = look_up(tab, cleared)
    expect(dialog).to_contain_text("At the decision:")
    tab.click("Uphold appeal", within=dialog)
    expect(dialog).to_contain_text("Not flagged")
    tab.close_dialog()

    click_cell(tab, tab.main.get_by_test_id("stDataFrame").first, 0)
    expect(tab.main.get_by_role("heading", name="C2 · Campaign:")).to_be_visible()
    link = tab.page.url
    tab.choose("What is true", "Promotion")
    tab.click("Close as promotion")
    expect(tab.main).to_contain_text(f"Takes {second['size']} accounts off the flagged list")

    dialog = look_up(tab, target)
    expect(dialog).to_contain_text("It is a target of C1 (campaign, confirmed)")
    tab.act(dialog.get_by_role("button", name=re.compile("Open C1$")).first.click)
    expect(tab.main).to_contain_text(NOTE)

    flagged = set(exported(tab, "Flagged accounts")["user"])
    expect(tab.main.get_by_role("heading", level=1)).to_contain_text(f" {len(flagged)} accounts flagged")
    assert flagged >= set(members[1:])
    assert not flagged & {cleared, *second["members"].split("; ")}
    assert set(exported(tab, "Actions").query("action == 'restore-rating'")["subject"]) == {cleared}

    server.restart()
    tab.refresh()
    old, newcomers = pd.read_csv(sample_log_path()), names("next_month", 15)
    again = campaign(newcomers, ["Next A", "Next B", "Next C", *old["item"].unique()[:4]], day=360, rating=1)
    again["time"] = again["time"].astype(str) + "+00:00"
    pd.concat([old, again]).to_csv(tmp_path / "newer.csv", index=False)
    tab.go("Data")
    tab.section("Newer file")
    tab.upload(tmp_path / "newer.csv")
    tab.click("Replace the log")
    tab.click("Delete and replace")
    tab.go("Findings")
    expect(tab.main).to_contain_text("newly flagged")

    labels = exported(tab, "Labels").set_index("user")["label"].to_dict()
    assert labels == dict.fromkeys(members[1:], "attacker")
    users = pd.read_csv(io.BytesIO(tab.download("Flagged accounts"))).set_index("user")
    assert set(users["case_status"][members[1:]] + users["case"][members[1:]]) == {"confirmedC1"}
    assert not set(users.index) & set(second["members"].split("; "))
    assert users["newly_flagged"][newcomers].all()
    assert set(users["case_status"][newcomers]) == {"open"}

    tab.act(lambda: tab.page.goto(link))
    tab.click("Reopen")
    assert set(exported(tab, "Flagged accounts")["user"]) >= set(second["members"].split("; "))


def test_a_decision_on_a_case_that_another_tab_decided_is_stopped_and_shown(new_tab):
    workspace, tabs = Workspace.create(sample_log_path()), [new_tab(), new_tab()]
    for tab in tabs:
        tab.open("findings", workspace)
    tabs[1].choose("What is true", "Protest")
    tabs[0].click("Confirm")
    tabs[1].click("Close as protest")
    expect(tabs[1].main).to_contain_text("changed C1 meanwhile (confirmed)")
    expect(tabs[1].main.get_by_role("button", name="Reopen").first).to_be_visible()
    assert [each.verdict for each in workspace.decisions().values()] == ["confirmed"]


def test_the_report_shows_odd_ids_as_text_and_fetches_nothing(tab, server):
    workspace = Workspace.create(MARKUP)
    log = workspace.log()
    ring = list(log.users.take(log.user[log.ratings_of(log.item_codes(["=2+2"]))]))
    workspace.set_labels(dict.fromkeys(ring, True), "import")
    tab.open("findings", workspace)
    confirm(tab, NOTE)
    open_exports(tab)
    report, requests = tab.download("Case report").decode(), []

    page = tab.context.new_page()
    page.on("request", lambda request: requests.append(request.url))
    page.set_content(report)
    assert sorted(page.locator("#C1 td.id").all_text_contents()) == ring
    assert set(page.locator("#C1 h3 .id").all_text_contents()) == {"<i>one</i>", "=2+2", "**three**"}
    expect(page.locator("#C1 blockquote")).to_have_text(NOTE)
    expect(page.locator("#C1 rect.marked").first).to_be_visible()
    assert page.locator("script, img, i, link, iframe").count() == 0
    assert requests == []


def test_from_the_top_seller_to_its_case_and_a_shared_device_and_on_to_the_bans(tab):
    answers, dialog = read_labels(sample_answers_path()), tab.page.get_by_role("dialog")
    tab.page.set_viewport_size({"width": 1366, "height": 1600})
    tab.open()
    tab.click("Open the sample")
    tab.click("See the findings")
    tab.section("Watchlist")
    click_cell(tab, tab.main.get_by_test_id("stDataFrame").first, 0, row_height=84)
    expect(dialog).to_contain_text("Seller Tapir Outfitters")
    tab.click("Open C", within=dialog)
    expect(tab.main.get_by_role("heading", name="· Campaign:")).to_be_visible()

    expect(tab.main.get_by_test_id("stDataFrame").nth(1)).to_contain_text("In the case")
    graph = tab.main.locator(".user-graph")
    graph.locator("canvas").scroll_into_view_if_needed()
    device, position = graph.evaluate(
        """({nodes, network}) => {
            const node = nodes.get().find((each) => each.label === "device");
            const tip = node.title.textContent ?? node.title;
            return [tip.slice(8), network.canvasToDOM(network.getPosition(node.id))];
        }"""
    )
    tab.act(lambda: graph.click(position=position))
    expect(dialog).to_contain_text(f"Device {device}")
    tab.close_dialog()

    tab.act(tab.main.get_by_text("Ban", exact=True).click)
    expect(tab.main).to_contain_text(re.compile(r"bans \d+ accounts"))
    tab.click("Confirm")
    banned = set(exported(tab, "Actions").query("action == 'ban'")["subject"])
    log = pd.read_csv(sample_log_path(), dtype=str)
    assert banned >= set(log["user"][log["device"] == device])
    assert sum(answers[user] for user in banned) >= 0.95 * len(banned) >= 100
