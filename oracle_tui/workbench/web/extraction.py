"""An HTML page's main content, as Markdown.

This runs as a program of its own, because a small page can take gigabytes to convert.
"""

import resource
import sys
from contextlib import suppress

import msgspec
from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring, tostring

from oracle_tui.workbench.web.page import LARGEST_PAGE, WebPage

LIMITS = {resource.RLIMIT_CPU: 20, resource.RLIMIT_AS: 1024**3, resource.RLIMIT_CORE: 0}
CLUTTER = (
    *("//nav", "//*[@role='navigation']", "//script", "//style", "//template", "//svg", "//select"),
    "//button[not(@aria-expanded or @role='tab')]",  # Those two kinds are headings.
    "//a[contains(@class, 'headerlink')]",
    "//*[@class='linenos']",
)
# A Markdown cell is one line, which would run these together.
LAYOUT_TABLES = "//table[.//table or .//pre or .//h1 or .//h2 or .//h3]"
TABLE_PARTS = ". | thead | tbody | tfoot | tr | tr/* | */tr | */tr/*"
# Markdown has no spans, so each column that a cell covers is written out.
WIDEST_SPAN = 20
# The least share of a page's text that can pass for its content. A lone article can be a teaser.
LEAST_SHARE_OF_MAIN = 0.01
LEAST_SHARE = 0.3
BULK_OF_PROSE = 0.8


def extract(page: WebPage) -> WebPage:
    parser = HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    # lxml refuses a document without any element.
    tree = document_fromstring(f"{page.content}<br>".encode(), parser)
    title = " ".join(tree.findtext(".//title", "").split())
    _simplify(tree)
    parts = [*tree.xpath("head/base"), _main_content(tree)]
    options = ConversionOptions(
        base_url=page.url,
        extract_metadata=False,
        compact_tables=True,
        sup_symbol="^",
        sub_symbol="~",
        inline_data_media="alt_text_only",
        hidden_content="reachable",  # Such as the other tabs of a code sample.
        preprocessing=PreprocessingOptions(remove_forms=False),  # A form can wrap a whole page.
    )
    markup = "".join(tostring(part, encoding="unicode", with_tail=False) for part in parts)
    converted = convert(markup, options)
    markdown = (converted.content or "").strip()
    is_too_deep = bool(parser.error_log.filter_from_fatals() or converted.warnings)
    is_cut = page.is_cut or is_too_deep or len(markdown) > LARGEST_PAGE
    return WebPage(page.url, markdown[:LARGEST_PAGE], title, is_cut)


def _simplify(tree: HtmlElement) -> None:
    """Remove what is not content, and rewrite what Markdown would garble."""
    # Marked, then stripped in one pass: removing them one by one takes quadratic time.
    for path in CLUTTER:
        for element in tree.xpath(path):
            element.tag = "clutter"
    etree.strip_elements(tree, "clutter", with_tail=False)
    for table in tree.xpath(LAYOUT_TABLES):
        for part in table.xpath(TABLE_PARTS):
            part.tag = "div"
    for cell in tree.xpath(f"//*[@colspan and not(@colspan <= {WIDEST_SPAN})]"):
        del cell.attrib["colspan"]
    for link in tree.xpath("//a[ancestor::pre or starts-with(@href, '#')]"):
        link.tag = "span"
    for image in tree.iter("img"):
        image.set("src", "data:,")  # Only its alt text is written.
    etree.strip_attributes(tree, "title", "srcset")


def _main_content(tree: HtmlElement) -> HtmlElement:
    """The element that the page marks as its content, else the one that seems to be."""
    landmarks = {"//main | //*[@role='main']": LEAST_SHARE_OF_MAIN, "//article": LEAST_SHARE}
    for path, share in landmarks.items():
        found = tree.xpath(path)
        if len(found) == 1 and _text_length(found[0]) > share * _text_length(tree):
            return found[0]
    etree.strip_elements(tree, "title", "footer", "aside", with_tail=False)
    guess = _prose_container(tree)
    return guess if _text_length(guess) > LEAST_SHARE * _text_length(tree) else tree


def _prose_container(tree: HtmlElement) -> HtmlElement:
    """The innermost wrapper that holds the bulk of the text outside links."""
    prose: dict[HtmlElement, int] = {}
    for element in reversed(list(tree.iter())):
        texts = [element.text, *(child.tail for child in element)]
        own = sum(len(text.strip()) for text in texts if text)
        prose[element] = 0 if element.tag == "a" else own + sum(prose[child] for child in element)
    container = tree
    while len(container):
        inner = max(container, key=prose.__getitem__)
        if prose[inner] <= BULK_OF_PROSE * prose[tree] or _has_content_beside(inner):
            break
        container = inner
    return container


def _has_content_beside(element: HtmlElement) -> bool:
    """Whether `element` is one part of a text, rather than a wrapper around all of it."""
    return element.tag not in ("body", "div", "form", "center", "section", "article") or any(
        other.tag in ("p", "h1", "h2", "h3")
        or (other.get("class") and other.get("class") == element.get("class"))
        or other.xpath("descendant-or-self::pre")
        for other in element.getparent()
        if other is not element
    )


def _text_length(element: HtmlElement) -> float:
    return float(element.xpath("string-length(normalize-space())"))


if __name__ == "__main__":
    for kind, most in LIMITS.items():
        with suppress(ValueError):  # The limit is lower already, or macOS does not offer it.
            resource.setrlimit(kind, (most, most))
    html = msgspec.json.decode(sys.stdin.buffer.read(), type=WebPage)
    sys.stdout.buffer.write(msgspec.json.encode(extract(html)))
