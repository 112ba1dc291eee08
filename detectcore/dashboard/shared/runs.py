"""Trained results, kept between reruns and shared by the tabs that have a workspace open."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from detectcore.arrays import Ints
from detectcore.cases.findings import Findings
from detectcore.cases.record import Casebook
from detectcore.errors import DetectcoreError
from detectcore.log import traces
from detectcore.log.model import RatingLog
from detectcore.methods.registry import METHODS
from detectcore.methods.result import Result
from detectcore.progress import report
from detectcore.settings import Settings
from detectcore.signals.behaviour import behaviour_names, typical
from detectcore.workspace.files import Files
from detectcore.workspace.held import held
from detectcore.workspace.store import Workspace
from detectcore.workspace.stored_run import result_of, suggestions_of

_PREPARED_FROM = 1_000_000  # ratings; a smaller log keeps no page waiting


def training_settings(method: str) -> list[str]:
    """The settings that change this method's scores. The threshold only draws a line through them."""
    return [name for name in METHODS[method].settings if name != "threshold"]


@dataclass(eq=False)
class Run:
    """One training of one method. Later labels are laid over its scores until the next."""

    files: Files
    log: RatingLog
    method: str
    settings: Settings
    labels: Mapping[str, bool]
    taught_by: frozenset[tuple[int, float]] = frozenset()
    """The decisions that it learnt from. It falls with any of them, or a reopened case would stay lost."""
    trained: Result | None = None
    problem: tuple[type[DetectcoreError], str] | None = None
    """Why there is no result. Not the error itself, whose traceback would keep large arrays alive."""
    moved: tuple[Ints, Ints] | None = None
    """After a retrain: the users who entered the flagged list, and those who left it."""
    _suggested: dict[int | None, list[str]] = field(default_factory=dict)
    _shown: Findings | None = None
    _preparing: threading.Thread | None = None

    def train(self) -> None:
        report("Scoring the accounts")
        try:
            self.trained = result_of(self.files, self.method, self.labels, self.settings)
        except DetectcoreError as error:
            self.problem = type(error), str(error)

    def fits(self, settings: Settings) -> bool:
        names = training_settings(self.method)
        return all(getattr(settings, name) == getattr(self.settings, name) for name in names)

    def suggested(self, n: int | None) -> list[str]:
        """The users that this training asks for. Labelling one leaves the list as it is."""
        while n not in self._suggested and self._preparing and self._preparing.is_alive():
            report("Choosing the accounts to ask about")  # which also lets the analyst leave the page
            self._preparing.join(0.2)
        return self._suggest(n)

    def _suggest(self, n: int | None) -> list[str]:
        if n not in self._suggested:
            self._suggested[n] = suggestions_of(self.files, self.method, self.labels, n, self.settings)
        return self._suggested[n]

    def prepare(self) -> None:
        """Work out in the background what Review and Signals open with, while the analyst reads."""
        if self.trained is not None and len(self.log) >= _PREPARED_FROM and not self._preparing:
            self._preparing = threading.Thread(target=self._prepare, args=(self.trained,), daemon=True)
            self._preparing.start()

    def _prepare(self, trained: Result) -> None:
        with suppress(DetectcoreError):  # the page that needs it will say so
            self._suggest(None)
            for name in behaviour_names(trained.task.log):
                typical(trained.task.log, name)
            for kind in traces.kinds(trained.log):
                traces.accounts_with(trained.log, kind)
            _ = trained.incidents

    def shown(self, workspace: Workspace, book: Casebook, settings: Settings) -> Findings | None:
        """The same object while nothing changes, so that its tables are built once."""
        if self.trained is None:
            return None
        shown = self._shown
        if shown is None or (shown.book.revision, shown.found.settings) != (book.revision, settings):
            shown = self._shown = workspace.findings(self.trained, book, settings)
        return shown


@dataclass
class Runs:
    """The latest run of each method on one log."""

    latest: dict[str, Run] = field(default_factory=dict)
    training: threading.Lock = field(default_factory=threading.Lock)


def runs_on(files: Files) -> Runs:
    """They leave memory together with their log."""
    runs: Runs = held(files).results.setdefault(Runs, Runs())
    return runs
