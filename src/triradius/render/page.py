"""One self-contained HTML page, and the parts that reports are made of.

Every function escapes the text that it is given, unless that text is `Html` already.
"""

import base64
import html
from collections.abc import Iterable, Sequence
from importlib.resources import files

# The page may load nothing and run nothing, whatever ends up in it.
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class Html(str):
    """Markup that is safe to put in a page as it is."""


def join(parts: Iterable[object]) -> Html:
    """Text and markup, one after another."""
    return Html("".join(part if isinstance(part, Html) else html.escape(str(part)) for part in parts))


def element(name: str, *parts: object, css: str = "") -> Html:
    """An element around `parts`, with the CSS classes `css`."""
    attribute = f' class="{html.escape(css)}"' if css else ""
    return Html(f"<{name}{attribute}>{join(parts)}</{name}>")


def page(title: str, subtitle: str, *parts: Html) -> str:
    """A whole document."""
    head = join(
        [
            Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">'),
            Html(f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'),
            element("title", title),
            element("style", Html(files(__package__).joinpath("page.css").read_text("utf-8"))),
        ]
    )
    body = element("main", element("header", element("h1", title), element("p", subtitle)), *parts)
    return f'<!doctype html>\n<html lang="en"><head>{head}</head><body>{body}</body></html>\n'


def section(title: str, *parts: Html) -> Html:
    """A headed block of the page."""
    return element("section", element("h2", title), *parts)


def paragraph(*parts: object) -> Html:
    return element("p", *parts)


def notice(text: str) -> Html:
    """Something that the reader must not miss."""
    return element("p", text, css="notice")


def columns(*parts: Html) -> Html:
    """Parts side by side, or one under another on a narrow screen."""
    return element("div", *parts, css="columns")


def cards(figures: Iterable[tuple[str, str, str]]) -> Html:
    """Headline figures, each a name, a value and a line of detail."""
    boxes = (
        element("div", element("span", name), element("strong", value), element("small", detail))
        for name, value, detail in figures
    )
    return element("div", *boxes, css="cards")


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Html:
    """A table whose first column names the rows."""
    head = element("thead", element("tr", *(element("th", cell) for cell in header)))
    body = element("tbody", *(element("tr", *(element("td", cell) for cell in row)) for row in rows))
    return element("div", element("table", head, body), css="table")


def image(data: bytes, media_type: str, description: str) -> Html:
    """An image that travels inside the page."""
    address = f"data:{html.escape(media_type)};base64,{base64.b64encode(data).decode()}"
    return Html(f'<img src="{address}" alt="{html.escape(description)}">')
