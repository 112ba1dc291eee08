"""A real dashboard server, and a browser tab on it."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

PATIENCE = 120  # seconds; a first run compiles kernels
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
TOKEN = "token-for-tests"
_LAUNCH = "import sys; from detectcore.dashboard.launch import launch; launch(None, int(sys.argv[1]), False)"
# What the server's content policy stops never becomes a request, but is a fault all the same.
_NOTE_BLOCKED = 'addEventListener("securitypolicyviolation", (event) => noteBlocked(event.blockedURI));'
_NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_IDLE = """document.querySelector('[data-testid="stApp"]')?.dataset.testScriptState === "notRunning"
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')"""

expect.set_options(timeout=30_000)


def start_browser(playwright):
    quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    return playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_port(port, is_alive):
    deadline = time.monotonic() + PATIENCE
    while is_alive() and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return True
        time.sleep(0.02)
    return False


class Server:
    """Serves the workspaces under `folder / "home"` on a free loopback port."""

    def __init__(self, folder, warm_up=False, **environment):
        self.home, self.output = Path(folder) / "home", Path(folder) / "server.log"
        self.environment = {
            "DETECTCORE_HOME": str(self.home),
            "DETECTCORE_WARM_UP": str(int(warm_up)),
            "DETECTCORE_TOKEN": TOKEN,
            **environment,
        }
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()

    def command(self):
        return [sys.executable, "-c", _LAUNCH, str(self.port)]

    def start(self):
        self.home.mkdir(parents=True, exist_ok=True)
        with self.output.open("a") as output:
            self.process = subprocess.Popen(
                self.command(),
                env=os.environ | self.environment,
                cwd=self.home.parent,
                stdout=output,
                stderr=output,
            )
        if not wait_for_port(self.port, lambda: self.process.poll() is None):
            self.kill()
            raise RuntimeError(f"The server did not start:\n{self.output.read_text()}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.start()


class Tab:
    """`page` is Playwright's. The methods that act also wait for the rerun that they cause."""

    def __init__(self, browser, server, colour_scheme="light", token=TOKEN, **options):
        self.server = server
        self.outside_requests = []
        self.finished_runs = self.bytes_received = 0
        self.context = browser.new_context(
            viewport={"width": 1366, "height": 768}, color_scheme=colour_scheme, **options
        )
        if token:  # for the cookie
            self.context.request.get(f"{server.url}/?token={token}", max_redirects=0)
        self.context.route(lambda url: not url.startswith(f"{server.url}/"), self._refuse)
        self.context.expose_function("noteBlocked", lambda url: self.outside_requests.append(url))
        self.context.add_init_script(_NOTE_BLOCKED)
        self.page = self.context.new_page()
        self.page.set_default_timeout(60_000)
        self.page.on("websocket", self._note_socket)
        self.main = self.page.get_by_test_id("stMain")
        self.sidebar = self.page.get_by_test_id("stSidebar")

    def _refuse(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def _note_socket(self, websocket):
        if urlsplit(websocket.url).netloc != urlsplit(self.server.url).netloc:
            self.outside_requests.append(websocket.url)
        websocket.on("framereceived", self._note_message)

    def _note_message(self, frame):
        """Reruns are counted here, because a quick one ends before the page shows that it is running."""
        self.bytes_received += len(frame)
        message = ForwardMsg.FromString(frame)
        if message.HasField("script_finished"):
            self.finished_runs += message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN

    def open(self, page="", workspace=None):
        """Load a page by its address ("" is Data, then "graph", "review"...), with a Workspace open."""
        address = f"{self.server.url}/{page}" + (f"?workspace={workspace.id}" if workspace else "")
        self.act(lambda: self.page.goto(address))

    def refresh(self):
        self.act(self.page.reload)

    def act(self, action):
        """Call `action`, which must cause a rerun, and wait for that rerun's end. Fails on a crash."""
        runs = self.finished_runs
        action()
        assert self.settles(runs + 1), "The page did not rerun"
        assert not self.page.get_by_test_id("stException").count(), self.server.output.read_text()[-3000:]

    def settles(self, runs, seconds=PATIENCE):
        """Whether so many reruns have ended in time. If so, the last has been drawn."""
        deadline = time.monotonic() + seconds
        while self.finished_runs < runs:
            if time.monotonic() > deadline:
                return False
            self.page.wait_for_timeout(10)
        self.page.evaluate(_NEXT_FRAME)
        self.page.wait_for_function(_IDLE, timeout=PATIENCE * 1000)
        return True

    def go(self, title):
        self.act(self.page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click)

    def section(self, name):
        """Open one of the page's own tabs, of the kind that is drawn when opened."""
        section = self.main.get_by_role("tab", name=name)
        if section.get_attribute("aria-selected") != "true":
            self.act(section.click)

    def click(self, name, within=None):
        """The first visible button whose label holds `name`."""
        self.act((within or self.page).get_by_role("button", name=name).first.click)

    def take_in(self):
        """Wait as a reader would: the queue ignores a key that comes as the account appears."""
        self.page.wait_for_timeout(300)

    def press(self, key):
        self.take_in()
        self.act(lambda: self.page.keyboard.press(key))

    def close_dialog(self):
        dialog = self.page.get_by_role("dialog")
        self.act(dialog.get_by_role("button", name="Close", exact=True).click)
        expect(dialog).to_have_count(0)

    def choose(self, label, option):
        """Pick from a list that reruns the page."""
        box = self.main.get_by_role("combobox", name=label)
        box.evaluate("(box) => box.scrollIntoView({block: 'center'})")
        self.take_in()  # a list closes when the page scrolls
        box.click()
        self.act(self.page.get_by_role("option", name=option).click)

    def choose_method(self, name):
        self.act(self.sidebar.get_by_text(name, exact=True).click)

    def open_settings(self):
        self.act(self.sidebar.get_by_text("Settings", exact=True).click)

    def slide(self, label, steps, within=None):
        """Move a slider by this many stops, to the left if negative."""
        slider = (within or self.main).get_by_role("slider", name=label)
        for _ in range(abs(steps)):
            self.act(lambda: slider.press("ArrowRight" if steps > 0 else "ArrowLeft"))

    def upload(self, path, within=None):
        self.act(lambda: (within or self.main).locator("input[type=file]").first.set_input_files(path))

    def download(self, name):
        """The bytes that the download button gives."""
        self.page.wait_for_timeout(150)  # Chromium drops downloads past ten in a second
        with self.page.expect_download() as download:
            self.page.get_by_test_id("stDownloadButton").get_by_role("button", name=name).first.click()
        return Path(download.value.path()).read_bytes()

    def close(self):
        self.context.close()


class LabelTable:
    """The Review page's editable table. It is a canvas, so cells are clicked by position."""

    def __init__(self, tab):
        self.tab = tab
        self.grid = tab.main.get_by_test_id("stDataFrame").first

    def cell(self, row, column):
        """The cell as screen readers get it."""
        return self.grid.get_by_test_id(f"glide-cell-{column}-{row}")

    def user(self, row):
        return self.cell(row, 0).text_content()

    def set(self, row, label):
        self.click(60, row)  # a click on the selected cell would open its editor, and Enter close it
        self.tab.page.keyboard.press("ArrowRight")
        self.tab.page.keyboard.press("Enter")
        runs = self.tab.finished_runs
        self.tab.act(self.tab.page.get_by_role("option", name=label).click)
        # The editor reruns the page once more when it finds its edit in the data, unless it was replaced.
        self.tab.settles(runs + 2, seconds=3)

    def sort_by_user(self):
        first = self.user(0)
        self.click(60, -1)
        expect(self.cell(0, 0)).not_to_have_text(first)

    def click(self, x, row):
        self.grid.click(position={"x": x, "y": 35 * (row + 1.5)}, delay=50)


def account_on_screen(tab):
    """In the queue, or in the check for a line."""
    return tab.main.locator(".st-key-account-card code").first.inner_text()


def click_graph_user(tab):
    """Click the first user that the Graph page drew, and return their id."""
    graph = tab.page.locator(".user-graph")
    expect(graph.locator("canvas")).to_be_visible()
    user, position = graph.evaluate(
        """({nodes, network}) => {
            const node = nodes.get().find((each) => each.name !== undefined);
            network.focus(node.id, {scale: 2});
            return [node.name, network.canvasToDOM(network.getPosition(node.id))];
        }"""
    )
    tab.act(lambda: graph.click(position=position))
    return user
