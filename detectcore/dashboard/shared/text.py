"""Showing text that came from a user's file, so that it stays text.

`st.text`, `st.code`, `st.dataframe` and selectbox options are safe as they are. Everything else in Streamlit
reads Markdown and needs `plain`; Plotly reads HTML and needs `plotly_text`.
"""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pandas as pd
import streamlit as st

from detectcore.dashboard.shared.sorting import Columns, Rows, Sorting
from detectcore.errors import DetectcoreError, NeedsLabelsError

PAGE_ROWS = 100
_PENDING = "pending_errors"
# Streamlit makes links, emoji, icons and arrows of these even when they are escaped.
_REWRITTEN = re.compile(r"://|www\.|.@.|:\S+:|^(<->|->|<-|--|>=|<=|~=)$", re.IGNORECASE)
_NO_ICON = "^:", "\u200b:"  # a button would draw a leading :material/name: as an icon


def plain(words: object) -> str:
    r"""Markdown that shows these words as they are, on one line.

    >>> print(plain("**a** ![x](http://b/c.png)"))
    \*\*a\*\* ` ![x](http://b/c.png) `
    """
    return " ".join(
        code(word) if _REWRITTEN.search(word) else re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", word)
        for word in str(words).split()
    )


def code(name: object) -> str:
    """Markdown that shows an id as it is, in a code span."""
    name = re.sub(r"[\r\n]", " ", str(name))
    fence = "`" * (1 + max(map(len, re.findall("`+", name)), default=0))
    return f"{fence} {name} {fence}"


def plotly_text(words: object) -> str:
    """For Plotly's titles, tick labels, legends and hover text."""
    return html.escape(str(words), quote=False).replace("%{", "%&#123;")


def show_error(error: DetectcoreError) -> None:
    if isinstance(error, NeedsLabelsError):
        st.info(plain(error))
        st.page_link("pages/review.py", label="Label accounts in Review", icon=":material/arrow_forward:")
    else:
        st.error(plain(error))


@contextmanager
def errors_shown() -> Iterator[None]:
    """End the block with a plain message if it meets something that the analyst can mend."""
    try:
        yield
    except DetectcoreError as error:
        show_error(error)


def open_section(sections: Mapping[str, Callable[..., None]], *arguments: Any, **options: Any) -> None:
    """Tabs of which only the open one is drawn, by its function. `options` go to `st.tabs`."""
    for tab, draw in zip(
        st.tabs(list(sections), on_change="rerun", **options), sections.values(), strict=True
    ):
        if tab.open:
            with tab, errors_shown():
                draw(*arguments)


def show_next_run(error: DetectcoreError) -> None:
    """Put the message at the top of the page when it is next drawn. For callbacks."""
    st.session_state.setdefault(_PENDING, []).append(str(error))


def show_pending_errors() -> None:
    for message in st.session_state.get(_PENDING, []):
        st.error(plain(message))
    st.session_state[_PENDING] = []


def pager(pages: int, key: str) -> int:
    """The chosen page, from 1. Left to size itself, a short pager hides its numbers."""
    return st.pagination(pages, key=key, width=260 if pages <= 5 else "content")


def page_of(total: int, key: str, size: int = PAGE_ROWS) -> slice:
    """The rows to show, with a pager if there is more than one page of them."""
    if total <= size:
        return slice(0, total)
    pages = -(-total // size)
    with st.container(horizontal=True, vertical_alignment="center"):
        start = size * (pager(pages, _pager(key, total, size)) - 1)
        stop = min(start + size, total)
        st.caption(f"Rows {start + 1:,} to {stop:,} of {total:,}")
    return slice(start, stop)


def paged_table(
    rows: pd.DataFrame | Rows,
    key: str,
    total: int = 0,
    selectable: bool = False,
    sort_by: Columns | None = None,
    on_cell: Mapping[str, Callable[[str], None]] | None = None,
    column_config: Mapping[str, Any] | Callable[[pd.DataFrame], Mapping[str, Any]] | None = None,
    **options: Any,
) -> pd.Series[Any] | None:
    """Send the browser one page of a table, and return the selected row if it is `selectable`.

    `rows` is the table, or a function that makes some of its `total` rows. A click on a header sorts the
    whole table, and one on a cell of a column in `on_cell` calls that function with the cell's text.
    `column_config` may be a function of the page. `options` go to `st.dataframe`.
    """
    if isinstance(rows, pd.DataFrame):
        total = len(rows)
        rows = rows.iloc.__getitem__
    place, sorting, actions = st.container(), Sorting.of(key), on_cell or {}
    page = sorting.page(rows, total, page_of(total, key), sort_by or {})
    # A click or a selection is a position, so it must not outlive the rows that it was made among.
    widget = f"{key}-table-{hash((page.iloc[:, :2].to_csv(), sorting.column, sorting.descending))}"

    def sort() -> None:
        if columns := st.session_state[widget]["selection"]["columns"]:
            sorting.cycle(columns[0], highest_first=not pd.api.types.is_string_dtype(page[columns[0]].dtype))
            st.session_state[_pager(key, total)] = 1

    config = dict((column_config(page) if callable(column_config) else column_config) or {})
    if sorting.column and sorting.column in page:
        config[sorting.column] = _with_arrow(config.get(sorting.column), sorting)
    shown = page.copy()
    for name in actions.keys() & set(page):
        config[name] = _links(page[name], config.get(name), f"{widget}-{name}", actions[name])
        shown[name] = page[name].astype("str").str.replace(*_NO_ICON, regex=True)
    if "reason" in page and "row_height" not in options:  # rows this tall wrap their text
        options = {"row_height": 84, "height": min(544, 40 + 84 * len(page)), **options}
    event = place.dataframe(
        shown,
        key=widget,
        on_select=sort,
        # Selecting columns turns the browser's own sorting off.
        selection_mode=["single-row", "single-column"] if selectable else ["single-column"],
        column_config=config,
        **{"hide_index": True, "placeholder": "", **options},
    )
    chosen = event["selection"]["rows"]
    return page.iloc[chosen[0]] if chosen else None


def _pager(key: str, total: int, size: int = PAGE_ROWS) -> str:
    return f"{key}-page-of-{-(-total // size)}"


def _links(ids: pd.Series[Any], config: Any, key: str, action: Callable[[str], None]) -> Any:
    """Buttons, because the table also selects a cell when it gets the focus, and not on a second click."""
    return st.column_config.ButtonColumn(
        **{name: _as_dict(config).get(name) for name in ("label", "help", "width")},
        type="tertiary",
        alignment="left",
        key=key,
        on_click=lambda: action(ids.iloc[st.session_state[key].row]),
    )


def _as_dict(config: Any) -> dict[str, Any]:
    return config if isinstance(config, dict) else {"label": config}


def _with_arrow(config: Any, sorting: Sorting) -> dict[str, Any]:
    titled = _as_dict(config)
    return titled | {"label": f"{'↓' if sorting.descending else '↑'} {titled.get('label') or sorting.column}"}
