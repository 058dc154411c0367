"""Taking a file, and showing how it was read."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from html import escape
from typing import TYPE_CHECKING, Any

import streamlit as st

from calib_core import InputError
from calib_core.app.runtime.upload_task import UploadTask
from calib_core.app.runtime.uploads import ReadingChoices, Upload, read_upload
from calib_core.app.views.preview import first_rows, lines_meant
from calib_core.data.cells import plural
from calib_core.data.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from pages._server.internals import free_uploads
from pages._server.upload_bytes import expect_an_upload
from pages._ui.messages import bullets, note, plain
from pages._ui.own_file.memory import OUTCOME, PRESSED, READING, REFUSED, UPLOAD, finish, forget, stop_comparing

if TYPE_CHECKING:
    from calib_core.data.grid import Skipped
    from calib_core.data.table import Table

_TRIES, _NONE_LOST = "upload number", "no file was lost"
_BUSY_HELP = "If a large file fails to arrive, other visitors' files are being read. Try again in a minute."
_GONE = "Your file is gone: an upload is not kept after a reload, and is no part of a link. Upload it again."
_MARKS = {None: "as found", ".": "point: 1.200 is 1.2", ",": "comma: 1,200 is 1.2"}
_LINES_OFFERED = 1000


def expect_no_file() -> None:
    """This session has been without a file by choice, so one that is missing has not been lost."""
    st.session_state[_NONE_LOST] = True


def uploaded_table() -> Table | None:
    """The uploader, or the table read from it. The table outlasts the uploader, which another tab would clear."""
    memory = st.session_state
    if READING in memory:
        name = memory[READING][0]
        if error := finish(READING, UPLOAD):
            memory[REFUSED] = f"{name} was not read{' that way' if UPLOAD in memory else ''}. {error}"
        else:
            stop_comparing()
            memory.pop(OUTCOME, None)
            memory.pop(PRESSED, None)
        # New keys give controls that show how the file is read now.
        memory[_TRIES] = memory.get(_TRIES, 0) + 1
        st.rerun()
    if UPLOAD not in memory:
        _uploader()
        return None
    name, upload = memory[UPLOAD]
    _file_line(name, upload)
    with st.container():
        if REFUSED in memory:
            note(memory[REFUSED], "error")
        _question(upload)
    with st.expander("How the file was read", expanded=PRESSED not in memory):
        _preview(upload)
    table: Table = upload.table
    return table


def _start(name: str, work: Callable[[], Upload]) -> None:
    st.session_state.pop(REFUSED, None)
    st.session_state[READING] = name, UploadTask(work)


def _read_again(**changes: Any) -> None:
    name, upload = st.session_state[UPLOAD]
    _start(name, partial(read_upload, upload.content, replace(upload.reading, **changes)))


def _uploader() -> None:
    memory = st.session_state
    if _NONE_LOST not in memory:
        note(_GONE)
    expect_an_upload()
    file = st.file_uploader(
        f"A workbook (.xlsx, .xls, .ods), or a CSV or TSV file, of up to {MAX_ROWS:,} rows and {MAX_COLUMNS} columns",
        key=f"upload {memory.get(_TRIES, 0)}",
        help=_BUSY_HELP,
        max_upload_size=-(-MAX_BYTES // 10**6),
    )
    if file:
        expect_no_file()
        _start(file.name, partial(read_upload, file.getvalue(), ReadingChoices()))
        # A new key gives an empty uploader, which holds no bytes.
        memory[_TRIES] = memory.get(_TRIES, 0) + 1
        free_uploads()
        st.rerun()
    if REFUSED in memory:
        note(memory[REFUSED], "error")


def _rereads(name: str, changes: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
    """Makes a widget read the file again, with the `changes` that its value calls for."""
    key = f"reading {st.session_state.get(_TRIES)} {name}"
    return {"key": key, "on_change": lambda: _read_again(**changes(st.session_state[key]))}


def _file_line(name: str, upload: Upload) -> None:
    table = upload.table
    with st.container(horizontal=True, vertical_alignment="bottom"):
        plain(f"{name}: {plural(table.row_count, 'row')}. A link to this page does not include it.")
        if len(table.sheets) > 1:
            another = _rereads("sheet", lambda sheet: {"sheet": sheet, "keep": (), "skip": ()})
            st.selectbox("Sheet", table.sheets, width=220, **another)
        if table.ambiguous:
            chosen, marked = list(_MARKS).index(upload.reading.decimal), _rereads("mark", lambda it: {"decimal": it})
            st.selectbox("Decimal mark", _MARKS, chosen, _MARKS.__getitem__, width=220, **marked)
        st.button("Remove the file", on_click=forget)


def _question(upload: Upload) -> None:
    if not (doubtful := upload.table.doubtful):
        return
    many, reading = len(doubtful) > 1, upload.reading
    note("These lines may be totals or data. Which are they?" if many else "This line may be a total or data. Which?")
    _lines(doubtful)
    with st.container(horizontal=True):
        skip = {"skip": (*reading.skip, *(each.line for each in doubtful))}
        st.button("Totals: skip them" if many else "A total: skip it", on_click=_read_again, kwargs=skip)
        keep = {"keep": (*reading.keep, *doubtful)}
        st.button("Data: keep them" if many else "Data: keep it", on_click=_read_again, kwargs=keep)


def _preview(upload: Upload) -> None:
    table = upload.table
    rows, others = st.columns([3, 2], gap="medium") if upload.content or table.skipped else (st.container(),) * 2
    with rows:
        _html_table(first_rows(table), headings=2)
        bullets([each for each in table.notes if not each.startswith("Skipped ")])
    with others:
        _skipped_lines(table, upload.reading)
        if upload.content:
            key = f"reading {st.session_state.get(_TRIES)} skip"
            st.text_input("Skip more lines", placeholder="Such as 7, 12-15", key=key, on_change=_skip, args=(key,))


def _skip(key: str) -> None:
    memory = st.session_state
    upload = memory[UPLOAD][1]
    try:
        lines = lines_meant(memory[key], upload.table)
    except InputError as error:
        memory[REFUSED] = str(error)
        return
    keep = tuple(each for each in upload.reading.keep if each.line not in lines)
    _read_again(skip=(*upload.reading.skip, *lines), keep=keep)


def _skipped_lines(table: Table, reading: ReadingChoices) -> None:
    if skipped := [each for each in table.skipped if each not in table.doubtful[:_LINES_OFFERED]]:
        _lines(skipped)
    offered = sorted([*reading.keep, *[each for each in table.skipped if each.can_keep][:_LINES_OFFERED]])
    if offered:
        by_line = {each.line: each for each in offered}

        def kept(lines: list[int]) -> dict[str, Any]:
            return {"keep": tuple(map(by_line.get, lines)), "skip": tuple(set(reading.skip) - set(lines))}

        st.multiselect(
            "Skipped lines to keep as data",
            by_line,
            [each.line for each in reading.keep],
            lambda line: f"{line}: {by_line[line].text}",
            placeholder="None",
            **_rereads("keep", kept),
        )


def _lines(skipped: list[Skipped] | tuple[Skipped, ...]) -> None:
    rows = [[str(each.line), each.reason, each.text] for each in skipped[:_LINES_OFFERED]]
    more = [["…", f"and {len(skipped) - _LINES_OFFERED:,} more", ""]] if len(skipped) > _LINES_OFFERED else []
    _html_table([[plural(len(skipped), "line"), "skipped", "contents"], *rows, *more], headings=1)


def _html_table(rows: list[list[str]], headings: int) -> None:
    def written(part: Iterable[list[str]], tag: str) -> str:
        return "".join(f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in row)}</tr>" for row in part)

    head, body = written(rows[:1], "th") + written(rows[1:headings], "td"), written(rows[headings:], "td")
    st.html(f'<div class="calib-sheet" tabindex="0"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>')
