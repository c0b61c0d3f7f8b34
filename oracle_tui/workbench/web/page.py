"""A web page's text: as it was downloaded, or as Markdown."""

from msgspec import Struct

LARGEST_PAGE = 5 * 1024 * 1024


class WebPage(Struct, frozen=True):
    url: str
    content: str
    title: str = ""
    is_cut: bool = False
    """Whether some of it is missing, because it is too long or nested too deeply."""
