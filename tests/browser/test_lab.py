from playwright.sync_api import expect

from detectcore.attacks.sample import sample_log_path
from detectcore.workspace.store import Workspace


def test_plant_compare_and_sweep_without_touching_the_labels(tab):
    workspace = Workspace.create(sample_log_path())
    labels = {workspace.log().users[0]: True, workspace.log().users[1]: False}
    workspace.set_labels(labels, "test")
    settings = workspace.settings
    tab.open("lab", workspace)

    tab.click("Plant and compare")
    table = tab.main.get_by_test_id("stDataFrame")
    for method in ("Auto", "KC-GCN", "Influence-KNN", "KNN", "CBS"):
        expect(table.get_by_text(method, exact=True)).to_be_attached()
    assert float(table.get_by_test_id("glide-cell-2-0").text_content()) > 0.9  # Auto's recall
    expect(tab.main.get_by_test_id("stPlotlyChart")).to_have_count(2)

    # Figures never stay under an attack that they were not measured on.
    tab.act(tab.main.get_by_test_id("stNumberInputStepDown").first.click)
    expect(table).to_have_count(0)

    tab.main.get_by_role("tab", name="Sweep θ and k").click()
    tab.click("Plant and sweep")
    expect(tab.main.get_by_text("k = 5", exact=True)).to_be_visible()
    assert (workspace.labels(), workspace.settings, len(workspace.steps())) == (labels, settings, 1)
