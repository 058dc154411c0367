"""A page as plain HTML, for readers without Python. What leads elsewhere is a link, and other controls are left out."""

import re
from html import escape
from importlib import import_module
from typing import Any

from calib_core import InputError
from calib_core.app.course.prose import Relink
from calib_core.app.navigation.sitemap import PAGES, address_of
from calib_core.app.navigation.visit import Visit
from calib_core.app.views.excerpts import Borrowing
from calib_core.app.views.panel import View
from pages._host.on_streamlit import paper
from pages._host.tree import Page
from pages._ui.screen import Place, Screen

Node = dict[str, Any]


def written(path: str, view: View | None, relink: Relink, panel: str) -> str:
    """`relink` gives each link's address, and `panel` is the HTML that stands for the figures."""
    return _Writer(path, view, relink, panel).page()


class _Writer:
    def __init__(self, path: str, view: View | None, relink: Relink, panel: str) -> None:
        self.path, self.view, self.relink, self.panel = path, view, relink, panel

    def page(self) -> str:
        return self._html(self._tree(self.view))

    def _tree(self, view: View | None) -> Node:
        token = paper.set(page := Page(self.relink))
        try:
            place = Screen(0, Visit(self.path), view, []) if view else Place(0, Visit(self.path))
            import_module(f"pages.{PAGES[self.path].name}").show(place)
        finally:
            paper.reset(token)
        return page.stack[0].packed()

    def _html(self, node: Node, is_in_a_form: bool = False) -> str:
        kind, key = node["kind"], node.get("key") or ""
        if kind == "html" and node["html"].startswith("<style>"):
            return str(node["html"])
        if kind in ("html", "component"):
            width = node.get("width", "stretch")
            content = node.get("html") or (self.panel if node["name"] == "calib_player" else self._control(node))
            return content and f'<div data-testid="stElementContainer" data-width="{width}">{content}</div>'
        is_a_form = bool(node.get("border") and _controls(node, "choice")) and not is_in_a_form
        inner = "".join(self._html(child, is_a_form or is_in_a_form) for child in node["children"])
        if key == "share" or not (inner or kind == "column"):
            return ""
        way = "Horizontal" if kind == "columns" or node.get("horizontal") else "Vertical"
        looks = (
            f'data-{name}="{node[name]}"' for name in ("gap", "wrap", "border", "vertical_alignment") if name in node
        )
        tag, attributes = "div", f'data-testid="st{way}Block" class="st-key-{re.sub(r"[^a-z0-9]", "-", key)}"'
        if is_a_form:
            work_key, feedback = self._feedback(node)
            tag, attributes, inner = "form", f'{attributes} data-work="{escape(work_key)}"', inner + feedback
        wrapper = f'class="calib-is-{kind}" data-width="stretch" style="--size: {node.get("share", 1):.3g}"'
        return f"<div {wrapper}><{tag} {attributes} {' '.join(looks)}>{inner}</{tag}></div>"

    def _control(self, node: Node) -> str:
        (spec,) = node["data"]
        label = escape(spec["label"])
        if spec["kind"] == "choice":
            radio = f'<input type="radio" name="choice" value="{spec["value"]}" aria-label="{label}">'
            return f'<label class="calib-option">{radio}</label>'
        if spec["kind"] == "link":
            address = f"/{spec['to']}?{spec['query'] or ''}"
            is_its_figure = isinstance(self.view, Borrowing) and address.rstrip("?") == address_of(self.view.inner)
            carries = f' data-carries="{self.view.key_prefix}"' if is_its_figure else ""  # type: ignore[union-attr]
            return self._link(address, label, carries)
        if spec["kind"] != "button" or spec["disabled"] or not self.view:
            return ""
        try:
            after = self.view.acted(spec["name"], spec["value"])
        except InputError:  # It waits for a choice.
            return f'<button class="button">{label}</button>'
        look = "" if spec["look"] == "quiet" else f' class="button {spec["look"]}"'
        if after.lecture:
            return f'<a href="?slide={after.slide_number}"{look}>{label}</a>'
        return self._link(address_of(after), label, look)

    def _link(self, address: str, label: str, attributes: str) -> str:
        return f'<a href="{escape(target)}"{attributes}>{label}</a>' if (target := self.relink(address)) else ""

    def _feedback(self, form: Node) -> tuple[str, str]:
        """The key under which an answer is kept, and what the form's button brings after each choice, hidden."""
        assert self.view is not None
        (button,), parts = _controls(form, "button"), {}
        try:
            self.view.acted(button["name"], "")
        except InputError as error:
            parts[""] = escape(str(error))
        for choice in _controls(form, "choice"):
            after = self.view.acted(choice["name"], choice["value"]).acted(button["name"], "")
            (brought,) = (each for each in _walk(self._tree(after)) if each.get("key") == button["brings"])
            parts[choice["value"]] = self._html(brought)
        work_key = next(key for key in after.work if not key.startswith("place "))
        return work_key, "".join(f'<div data-feedback="{at}" hidden>{html}</div>' for at, html in parts.items())


def _walk(node: Node) -> list[Node]:
    return [node, *(each for child in node["children"] for each in _walk(child))]


def _controls(node: Node, kind: str) -> list[Node]:
    return [
        each["data"][0] for each in _walk(node) if each.get("name") == "calib_part" and each["data"][0]["kind"] == kind
    ]
