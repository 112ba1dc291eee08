"""What a method says about itself. Reading it loads no numerical library."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

SHARED_SETTINGS = ("threshold", "merge_twins")
"""Applied around every method."""


@dataclass(frozen=True, kw_only=True)
class Method:
    name: str
    """As Python and the command line spell it."""
    title: str
    summary: str
    """A few words for a picker."""
    module: str
    """Where its `contract.Detector` is. It is imported when the method first runs."""
    own_settings: tuple[str, ...] = ()
    """The fields of `Settings` that it reads."""
    offered: Literal["main", "baseline", "lab"] = "main"
    """A "lab" method assumes that there is an attack, so the analyst's picker and workspaces leave it out."""
    needs_labels: bool = False
    needs_times: bool = False
    influential: str = ""
    """What it means by its influential accounts, if its module lists them with `influential(task)`."""
    label_advice: str = ""
    """Which labels train nothing, if its module lists those accounts with `idle_labels(task)`."""
    labels_from: Method | None = None
    """In experiments, it gets the labels that this other method asks for."""
    seeded: bool = False
    """Its paper starts it from known attackers, so the Lab also runs it that way."""
    told_the_count: bool = False
    """In experiments, its module's `told(result, n_attackers)` draws the line."""

    @property
    def settings(self) -> tuple[str, ...]:
        return *self.own_settings, *SHARED_SETTINGS

    def load(self) -> Any:
        return import_module(self.module)
