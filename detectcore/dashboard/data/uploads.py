"""An uploaded file that waits for the analyst's answers."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from detectcore.dashboard.data.reading import cause_of, options_form
from detectcore.dashboard.shared import text
from detectcore.errors import DetectcoreError
from detectcore.log.source import FileRead
from detectcore.reading.options import ReadError, ReadOptions
from detectcore.workspace.store import Workspace

FORMATS = "CSV or other delimited text, JSON, JSON Lines, Parquet or xlsx, also in gzip or zip."
_DONE, _WAITING = "uploads_done", "uploads_waiting"
_REMEDIES = {
    "columns": "Choose the columns below.",
    "scale": "Give the lowest and highest rating below.",
    "date_order": "Choose the date order below.",
    "zones": "Give the time zone below.",
    "encoding": "Choose the encoding below.",
}


@dataclass
class Upload:
    """Nothing is read twice with the same options."""

    file: UploadedFile
    meant_for: Hashable
    options: ReadOptions = field(default_factory=ReadOptions)
    outcome: Any = None
    offers: list[Workspace] | None = None

    def attempt[Value](self, read: Callable[[], Value]) -> Value | DetectcoreError:
        if self.outcome is None:
            try:
                self.outcome = read()
            except DetectcoreError as error:
                self.outcome = error.with_traceback(None)
        outcome: Value | DetectcoreError = self.outcome
        return outcome

    def settle[Value](self, read: Callable[[], Value]) -> Value | None:
        """What `read` gives, or the cause of its failure and the controls that settle it."""
        outcome = self.attempt(read)
        if not isinstance(outcome, DetectcoreError):
            return outcome
        if isinstance(outcome, ReadError) and not outcome.preview.empty:
            st.warning(text.plain(f"{cause_of(outcome)} {_REMEDIES.get(outcome.option, '')}"))
            self.ask(outcome, "Read the file")
        else:
            st.error(text.plain(outcome))
        return None

    def ask(self, read: ReadError | FileRead, submit: str) -> None:
        if options := options_form(self.file.file_id, read.preview, read.roles, self.options, submit):
            self.options, self.outcome = options, None
            st.rerun()


def uploader(label: str, key: str, meant_for: Hashable = None) -> Upload | None:
    """What was learnt about the file is dropped when the log that it is `meant_for` changes."""
    file = st.file_uploader(label, key=f"{key}-{st.session_state.get(_DONE, 0)}", help=FORMATS)
    waiting: dict[str, Upload] = st.session_state.setdefault(_WAITING, {})
    if file is None:
        waiting.pop(key, None)
    elif key not in waiting or (waiting[key].file.file_id, waiting[key].meant_for) != (
        file.file_id,
        meant_for,
    ):
        waiting[key] = Upload(file, meant_for)
    return waiting.get(key)


def empty_uploaders() -> None:
    st.session_state[_DONE] = st.session_state.get(_DONE, 0) + 1
    st.session_state[_WAITING] = {}
