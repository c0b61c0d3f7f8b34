"""A downloaded page's main content, as Markdown."""

import warnings

from oracle_tui.errors import OracleError
from oracle_tui.workbench.outline import single_line
from oracle_tui.workbench.web.download import Download

HTML_TYPES = ("text/html", "application/xhtml+xml")
# Where a page says that its content is, most exact first.
LANDMARKS = ("//main | //*[@role='main']", "//article")
CLUTTER = (
    ".//nav | .//script | .//style | .//template | .//svg | .//button | .//*[@role='navigation']"
    " | .//a[contains(@class, 'headerlink')]"
)
# Guessing the content takes time that grows faster than the page.
MOST_ELEMENTS_TO_GUESS_FROM = 10_000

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
    # A marked region is converted whole, which keeps code and repeated lines exactly.
    regions = (found[0] for found in map(tree.xpath, LANDMARKS) if len(found) == 1)
    region = next((found for found in regions if found.text_content().strip()), None)
    if region is None and tree.xpath("count(//*)") <= MOST_ELEMENTS_TO_GUESS_FROM:
        guessed = trafilatura.extract(
            tree, page.url, output_format="markdown", include_links=True, favor_recall=True
        )
        if guessed:
            return title, guessed
    region = tree if region is None else region
    for element in region.xpath(CLUTTER):
        element.drop_tree()
    options = ConversionOptions(extract_metadata=False, skip_images=True, compact_tables=True)
    markup = tostring(region, encoding="unicode", with_tail=False)
    return title, (convert(markup, options).content or "").strip()
