from html.parser import HTMLParser

from hypothesis import example, given
from hypothesis import strategies as st

from triradius.render.page import cards, image, notice, page, section, table


def tags_around(text):
    """The tags and attribute names of a page that holds `text` wherever text can go."""
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, [name for name, _ in attributes]))
    parts = notice(text), cards([(text, text, text)]), table([text], [[text]]), image(b"", "image/png", text)
    parser.feed(page(text, text, section(text, *parts)))
    return found


@given(st.text("<>&\"'/=ab !-"))
@example('</title><b x="1">')
def test_text_stays_text(text):
    assert tags_around(text) == tags_around("plain")
