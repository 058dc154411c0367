"""A course's Markdown as HTML. Markup in it stays text, and each link and image is vetted."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from calib_core._util.errors import InputError
from calib_core.app.course import folder
from calib_core.app.course.mathematics import with_plain_dollars

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

# Takes a link to a page of the app. Gives the address to use instead, or None for no link.
Relink = Callable[[str], str | None]
MAX_IMAGE_BYTES = 2_000_000
_IMAGE_TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp", ".svg": "svg+xml"}
_THIS_MACHINE = re.compile(r"https?://(localhost|127\.0\.0\.1)(:\d+)?(?=[/?]|$)", re.IGNORECASE)


class Reference(NamedTuple):
    """A link's or an image's address, as it is written."""

    address: str
    is_image: bool

    @property
    def is_external(self) -> bool:
        """Whether it leads to another site, to a mail address or to a place on the same page."""
        starts = r"https?://|data:image/" if self.is_image else r"https?://|mailto:|#"
        return bool(re.match(starts, self.address, re.IGNORECASE)) and not _THIS_MACHINE.match(self.address)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin
    from mdit_py_plugins.dollarmath.index import math_block_dollar
    from mdit_py_plugins.footnote import footnote_plugin

    class Parser(MarkdownIt):
        """Addresses are left as they are written, since `_target` vets them all."""

        def normalizeLink(self, url: str) -> str:
            return url

        def validateLink(self, url: str) -> bool:
            return True

    block = math_block_dollar(allow_labels=False, allow_blank_lines=True)

    def displayed(state: "StateBlock", start: int, end: int, is_asking: bool) -> bool:
        """As in the app and in LaTeX, a line that opens with $$ ends the paragraph before it."""
        line = state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]]
        if is_asking:
            return line.startswith("$$") and "$" not in line[2:]
        if re.match(r"\$\$[^$]+\$\$\s*\S", line):  # A formula with words after it is part of a paragraph.
            return False
        return block(state, start, end, is_asking)

    parser = Parser("js-default", {"linkify": True})
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(footnote_plugin)
    parser.block.ruler.at("math_block", displayed, {"alt": ["paragraph", "blockquote", "list"]})
    if parser.linkify:
        parser.linkify.set({"fuzzy_link": False, "fuzzy_email": False})
    return parser


def _referring(tokens: list["Token"]) -> Iterator[tuple["Token", Reference]]:
    for token in (child for block in tokens for child in block.children or ()):
        if token.type in ("link_open", "image"):
            is_image = token.type == "image"
            yield token, Reference(str(token.attrs["src" if is_image else "href"]), is_image)


def references(markdown: str) -> list[Reference]:
    """>>> references("See [the ramp](/?loss=ramp).")
    [Reference(address='/?loss=ramp', is_image=False)]
    """
    if not re.search(r"\][(:]|<|://", markdown):
        return []
    return [reference for _, reference in _referring(_parser().parse(markdown))]


def image_name(address: str) -> str:
    """Its path in the course's folder. An editor's preview looks for it beside the lesson."""
    name = unquote(address).replace("\\", "/")
    return f"lessons/{name}" if "\0" not in name and folder.has(f"lessons/{name}") else name


def image_data(address: str) -> str:
    """An image in the course's folder, as an address that holds it. Raises InputError if there is none."""
    name = image_name(address)
    if (kind := _IMAGE_TYPES.get(PurePosixPath(name).suffix.lower())) is None or "\0" in name:
        raise InputError(f"Its name must end in {', '.join(_IMAGE_TYPES)}.")
    return f"data:image/{kind};base64,{b64encode(folder.read_bytes(name, MAX_IMAGE_BYTES)).decode()}"


def in_the_app(link: str) -> str | None:
    """The link relative to the app's first page, so that it works on any host and under any path.

    >>> in_the_app("http://localhost:8501/costs?sigma=2"), in_the_app("javascript:alert(1)")
    ('./costs?sigma=2', None)
    """
    found = re.fullmatch(r"\.?/?([a-z]*/?(?:[?#].*)?)", _THIS_MACHINE.sub("", link, 1), re.DOTALL)
    return f"./{found[1]}" if found else None


def _target(reference: Reference, relink: Relink) -> str | None:
    if reference.is_external:
        return reference.address
    with suppress(InputError):
        return image_data(reference.address) if reference.is_image else relink(reference.address)
    return None


def as_html(markdown: str, relink: Relink = in_the_app, inline: bool = False) -> str:
    """A formula becomes an element of the class "math", which the browser typesets.

    >>> as_html("<b> $x$ [y](javascript:z)", inline=True)
    '&lt;b&gt; <span class="math inline">x</span> <a>y</a>'
    """
    parser, notes = _parser(), dict[str, object]()
    tokens = (parser.parseInline if inline else parser.parse)(with_plain_dollars(markdown), notes)
    for token, reference in _referring(tokens):
        attribute = "src" if reference.is_image else "href"
        del token.attrs[attribute]
        if target := _target(reference, relink):
            token.attrs[attribute] = target
    html: str = parser.renderer.render(tokens, parser.options, notes)
    return html


def for_the_app(markdown: str) -> str:
    """The same Markdown with its images written in and its links vetted, for a page that renders it itself."""
    markdown = with_plain_dollars(markdown)
    for reference in dict.fromkeys(references(markdown)):
        if (target := _target(reference, in_the_app)) != reference.address:
            written = rf"(\]\(\s*<?|\]:\s*<?){re.escape(reference.address)}(?=[\s)>]|$)"
            markdown = re.sub(written, r"\g<1>" + (target or "#").replace("\\", r"\\"), markdown)
    return markdown
