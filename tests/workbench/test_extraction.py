"""HTML as sites write it, and the Markdown that a model should get."""

import pytest

from oracle_tui.workbench.web.extraction import extract
from oracle_tui.workbench.web.page import WebPage

PROSE = "<p>This explains, at some length, how the pool hands out connections.</p>" * 8
CODE = "def size():\n    return 4"


def markdown(html):
    return extract(WebPage("https://docs.test/a/", html)).content


@pytest.mark.parametrize(
    "layout",
    [
        "<div>Pricing</div><main>{}</main>",
        "<div>Pricing</div><article>{}</article>",
        "<div><a href='/'>Pricing</a></div><div><div class='post'>{}</div></div>",
        "<div>{}</div><aside><article>Pricing tips</article></aside>",
        "<form>{}</form>",
        "<table><tr><td><a href='/'>Pricing</a><td>{}</table>",
    ],
)
def test_finds_the_main_content(layout):
    body = layout.format(f"<h1>Pools</h1>{PROSE}<pre>{CODE}</pre>")
    content = markdown(f"<script>track()</script><nav>Home</nav>{body}<footer>Imprint</footer>")
    assert content.startswith("# Pools\n\nThis explains")
    assert content.endswith(f"```\n{CODE}\n```")


@pytest.mark.parametrize(
    "rest", ["<p>Also</p>", "<div class='part'>Also</div>", "<div><pre>Also</pre></div>"]
)
def test_a_long_part_does_not_displace_a_short_one(rest):
    assert "Also" in markdown(f"<div class='part'>{PROSE}</div>{rest}")


def test_a_page_of_links_keeps_them():
    links = "<li><a href='pools'>Connection pools</a>" * 10
    assert markdown(f"<div>Contents</div><ul>{links}</ul>").count("docs.test/a/pools") == 10


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<pre>f(<em>x</em>, <a href='t'>T</a>)\n# y</pre>", "```\nf(x, T)\n# y\n```"),
        (
            "<table><tr><td class=linenos><pre>1</pre><td><pre>a\n b</pre></table>",
            "```\na\n b\n```",
        ),
        ("<div role=tabpanel hidden><code>yarn add</code></div>", "`yarn add`"),
        ("<h3><button aria-expanded=false>Why?</button></h3><button>Copy</button>", "### Why?"),
        ("2<sup>31</sup>", "2^31^"),
        (
            "<table><tr><th>Safe<tr><td><img src=y.png alt=yes></table>",
            "| Safe |\n| --- |\n| yes |",
        ),
        ("<a href='#f'>f</a> <a href='g' title='More'>g</a>", "f [g](https://docs.test/a/g)"),
        ("<base href='/b/'><main><a href='g'>g</a></main>", "[g](https://docs.test/b/g)"),
        ("<base href='http://['><p>Still read</p>", "Still read"),
        ("<table><tr><td colspan=1000>wide</table>", "| wide |\n| --- |"),
        ("<div>" * 300 + "deep", "deep"),
    ],
    ids=lambda text: text[:30],
)
def test_keeps_the_meaning(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize("depth", [1500, 5000])
def test_says_when_nesting_cuts_a_page_short(depth):
    page = extract(WebPage("https://docs.test/", "<main>Start" + "<div>" * depth + "deep"))
    assert (page.content, page.is_cut) == ("Start", True)
