"""The few of Streamlit's calls that the pages use, as a tree for `render.js` or `pages/_paper.py` to draw."""

from collections import Counter
from collections.abc import Callable, Sequence
from html import escape
from typing import Any, Self

from calib_core.app.course.prose import Relink, as_html


class Block:
    """A container, or an element with no children. One of the kind "empty" holds only the last thing put in it."""

    def __init__(self, page: "Page", kind: str, **spec: Any) -> None:
        self._page, self._kind, self._spec = page, kind, spec
        self._children: list[Block] = []

    def __enter__(self) -> Self:
        self._page.stack.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        if self in self._page.stack:  # Unless its run has been given up.
            self._page.stack.remove(self)

    def add(self, kind: str, **spec: Any) -> "Block":
        child = Block(self._page, kind, **spec)
        self._children = [child] if self._kind == "empty" else [*self._children, child]
        return child

    def packed(self) -> dict[str, Any]:
        """Each child has an id that lasts from run to run. Those with nothing to show are left out."""
        seen, children = Counter[str](), []
        for child in self._children:
            seen[name := f"{child._kind} {child._spec.get('key') or child._spec.get('name', '')}"] += 1
            if (packed := child.packed())["children"] or child._kind not in ("container", "empty"):
                children.append(packed | {"id": f"{name} {seen[name]}"})
        return {"kind": self._kind, **self._spec, "children": children}

    @property
    def open(self) -> bool:
        return bool(self._page.folds.get(self._spec["key"], self._spec.get("expanded")))

    def container(self, **layout: Any) -> "Block":
        return self.add("container", **layout)

    def columns(self, shares: int | Sequence[float], **layout: Any) -> list["Block"]:
        sizes, row = [1.0] * shares if isinstance(shares, int) else shares, self.add("columns", **layout)
        return [row.add("column", share=size / sum(sizes)) for size in sizes]

    def popover(self, label: str, key: str, on_change: str = "") -> "Block":
        return self.add("popover", label=label, key=key, asks=bool(on_change), width="content")

    def expander(self, label: str, expanded: bool = False, key: str = "", on_change: str = "") -> "Block":
        return self.add("expander", label=label, key=key or label, expanded=expanded, asks=bool(on_change))

    def empty(self) -> "Block":
        return self.add("empty")

    def html(self, body: str, width: str = "stretch") -> None:
        self.add("html", html=body, width=width)

    def markdown(self, body: str, width: str = "stretch", look: str = "") -> None:
        html = as_html(body, self._page.relink)
        self.html(f'<div data-testid="stMarkdownContainer" class="calib-text-block {look}">{html}</div>', width)

    def caption(self, body: str, width: str = "stretch") -> None:
        self.markdown(body, width, "calib-caption")

    def success(self, body: str) -> None:
        self.markdown(body, look="calib-success")

    def info(self, body: str) -> None:
        self.markdown(body, look="calib-info")

    def latex(self, body: str, width: str = "stretch") -> None:
        self.html(f'<div class="math">{escape(body)}</div>', width)

    def code(self, body: str) -> None:
        self.html(f'<pre class="calib-code" tabindex="0"><code>{escape(body)}</code></pre>')

    def header(self, body: str, anchor: str) -> None:
        self.html(f'<h2 id="{escape(anchor)}">{escape(body)}</h2>')

    def subheader(self, body: str, anchor: bool) -> None:
        self.html(f"<h3>{escape(body)}</h3>")

    def progress(self, share: float, text: str) -> None:
        self.html(f'<label>{escape(text)} <progress value="{share:.2f}"></progress></label>')
        self._page.on_progress()


class Page:
    """What stands for the module `streamlit`: a call goes to the innermost open block."""

    def __init__(self, relink: Relink = lambda link: link if link.startswith("./") else None) -> None:
        self.relink = relink
        self.session_state: dict[str, Any] = {}
        self.begin({})

    def begin(self, folds: dict[str, bool]) -> None:
        """Start a run. `folds` says which menus and sections the visitor has opened or closed."""
        self.folds, self.stack = folds, [Block(self, "container")]
        self.on_progress: Callable[[], object] = lambda: None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stack[-1], name)


st = Page()
