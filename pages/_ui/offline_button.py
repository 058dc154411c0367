"""The button that builds an offline file."""

from uuid import uuid4

from calib_core import InputError
from calib_core.app.navigation.sitemap import page_of
from calib_core.app.views.panel import View
from calib_core.export.offline import offline_file
from pages._host import host, st
from pages._ui.messages import refusal, showing_progress

_SAVE = """export default ({ data: [data] }) => {
  if (window.calibSaved !== data) setTimeout(() => document.querySelector(".st-key-save-file button")?.click(), 100);
  window.calibSaved = data;
};"""
_saver = host.component("calib_save", _SAVE)
_WANTED, _BUILT = "offline file wanted", "offline file built"


def forget_the_file() -> None:
    for key in (_WANTED, _BUILT):
        st.session_state.pop(key, None)


def offline_button(view: View) -> None:
    """The file is built in the run itself: a deferred download could show neither progress nor a failure."""
    memory = st.session_state
    if _BUILT in memory and memory[_BUILT][0] != view:
        forget_the_file()
    place = st.empty()
    if _BUILT not in memory and place.button("Offline HTML file", width="stretch"):
        memory[_WANTED] = uuid4().hex
    if _WANTED not in memory:
        return
    try:
        with showing_progress():
            memory[_BUILT] = memory.get(_BUILT) or (view, offline_file(view))
    except InputError as error:
        forget_the_file()
        refusal(error)
        return
    name = f"calib-{page_of(view).name}.html"
    place.download_button(
        "Save the offline file", memory[_BUILT][1], name, "text/html", "save-file", on_click="ignore", width="stretch"
    )
    with st.container(key="unseen-save"):
        _saver(data=[memory[_WANTED]])
