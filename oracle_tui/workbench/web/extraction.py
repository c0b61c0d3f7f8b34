"""A downloaded page's main content, as Markdown."""

import warnings
from collections.abc import Iterator
from typing import Any

from oracle_tui.errors import OracleError
from oracle_tui.workbench.outline import single_line
from oracle_tui.workbench.web.download import Download

HTML_TYPES = ("text/html", "application/xhtml+xml")
# Where a page says that its content is, and the least share of its text that makes that credible:
# a lone article can be a teaser.
LANDMARKS = {"//main | //*[@role='main']": 0.01, "//article": 0.3}
CLUTTER = (
    ".//nav | .//script | .//style | .//template | .//svg | .//button | .//*[@role='navigation']"
    " | .//a[contains(@class, 'headerlink')]"
)
# Guessing the content takes time that grows faster than the page.
MOST_ELEMENTS_TO_GUESS_FROM = 10_000
# Markdown has no spans, so each column that a cell covers is written out.
WIDEST_SPAN = 20

# trafilatura looks for SOCKS support for its own downloader, which we do not use.
warnings.filterwarnings("ignore", module="urllib3.contrib.socks")


def extract(page: Download) -> tuple[str, str]:
    """The title and the content. Text that is not HTML comes as it is."""
    opening = page.body[:200].lstrip().lower()
    if page.media_type in HTML_TYPES or (not page.media_type and opening.startswith(b"<")):
        title, content = _from_html(page)
    else:
        title, content = "", page.body.decode(page.charset or "utf-8", errors="replace")
    if not content.strip() or "\0" in content[:1000]:
        raise OracleError(
            "fetch_empty",
            f"{page.url} has no readable text; it may need JavaScript or a sign-in.",
            "Try another source.",
        )
    return title, content.removeprefix("\ufeff")


def _from_html(page: Download) -> tuple[str, str]:
    import trafilatura
    from html_to_markdown import ConversionOptions, convert
    from lxml.html import tostring

    source = page.body.decode(page.charset, errors="replace") if page.charset else page.body
    if (tree := trafilatura.load_html(source)) is None:
        return "", page.body.decode(page.charset or "utf-8", errors="replace")
    title = single_line(tree.findtext(".//title") or "")
    tree.make_links_absolute(page.url, handle_failures="ignore")
    for element in tree.xpath(CLUTTER):
        element.drop_tree()
    for cell in tree.xpath(f"//*[@colspan and not(@colspan <= {WIDEST_SPAN})]"):
        del cell.attrib["colspan"]
    # A marked region is converted whole, which keeps code and repeated lines exactly.
    region = next(_marked_regions(tree), None)
    if region is None and tree.xpath("count(//*)") <= MOST_ELEMENTS_TO_GUESS_FROM:
        # Where trafilatura finds no container, it gathers loose text and drops every heading.
        for body in tree.iter("body"):
            body.tag = "main"
        guessed = trafilatura.extract(
            tree, page.url, output_format="markdown", include_links=True, favor_recall=True
        )
        if guessed:
            return title, guessed
    options = ConversionOptions(extract_metadata=False, skip_images=True, compact_tables=True)
    markup = tostring(tree if region is None else region, encoding="unicode", with_tail=False)
    return title, (convert(markup, options).content or "").strip()


def _marked_regions(tree: Any) -> Iterator[Any]:
    length = "string-length(normalize-space())"
    for landmark, share in LANDMARKS.items():
        found = tree.xpath(landmark)
        if len(found) == 1 and found[0].xpath(length) > share * tree.xpath(length):
            yield found[0]
