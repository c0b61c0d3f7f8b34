import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oracle_tui.pack.plan import plan_pack
from oracle_tui.pack.ranking import search
from oracle_tui.pack.ranking.outline import definitions
from oracle_tui.pack.ranking.paths import find_mentions
from oracle_tui.pack.ranking.rank import rank_files, rank_paths
from tests.support.repos import git, make_repo, write_files

SHOP = {
    "shop/cart.py": "from shop import tariff\n\n\ndef add_item(cart, item):\n    cart += [item]\n",
    "shop/tariff.py": "RATE = 19\n",
    "shop/mail.py": "def send():\n    raise Bounced('the mailbox could not be reached')\n",
    "shop/checkout.py": "def pay(cart):\n    add_item(cart, fee)  # reached the mailbox\n",
    "shop/report.py": "# 月次の売上を集計する\ndef monthly():\n    pass\n",
    "web/checkout.py": "def render():\n    pass\n",
    "tests/test_cart.py": "def test_it():\n    pass\n",
    "docs/cart.md": "Call add_item to add an item to the cart.\n",
    "package-lock.json": '{"add_item": "cart item"}\n',
    "logo.png": b"\x89PNG\0cart add_item",
    **{f"shop/part{n}.py": f"def part{n}():\n    pass\n" for n in range(20)},
}


@pytest.fixture
def shop(tmp_path):
    return make_repo(tmp_path / "shop", SHOP)


def ranked(project, question):
    return {file.path: file.reason for file in rank_files(plan_pack(project, ["."]), question)}


@pytest.mark.parametrize(
    ("question", "path", "reason"),
    [
        ("Why does `add_item` fail?", "shop/cart.py", "add"),
        ("Bounced: the mailbox could not be reached", "shop/mail.py", "mailbox"),
        ("Is @docs/cart.md still right about add_item?", "docs/cart.md", "named in the question"),
        (r"It crashes in C:\work\web\checkout.py.", "web/checkout.py", "named in the question"),
        ("Tariffs are rounded wrongly", "shop/tariff.py", "tariff"),
        ("売上がおかしい", "shop/report.py", "売上"),
    ],
)
def test_the_file_that_a_question_is_about_comes_first(shop, question, path, reason):
    first, why = next(iter(ranked(shop, question).items()))
    assert first == path and reason in why


def test_every_file_is_listed_and_the_unrelated_come_last(shop):
    files = ranked(shop, "Why does add_item fail?")
    assert files.keys() == SHOP.keys()
    assert not files["shop/part3.py"] and not files["logo.png"]
    assert [bool(why) for why in files.values()] == sorted(map(bool, files.values()), reverse=True)
    assert [*files].index("docs/cart.md") < [*files].index("package-lock.json")


def test_a_leading_file_brings_its_test_its_imports_and_what_changes_with_it(shop):
    for n in range(3):
        write_files(shop, {p: SHOP[p] + "\n" * (n + 1) for p in ("shop/cart.py", "shop/part7.py")})
        git(shop, "commit", "-qam", "Tidy")
    files = ranked(shop, "Why does add_item fail?")
    assert files["tests/test_cart.py"] == "tests shop/cart.py"
    assert files["shop/tariff.py"] == "imported by shop/cart.py"
    assert files["shop/part7.py"] == "often changes with shop/cart.py"


def test_a_review_puts_every_pending_change_first(shop):
    write_files(shop, {"docs/new.md": "Hello\n", "shop/part9.py": "x = 2\n"})
    files = ranked(shop, "Review my changes. Does add_item in cart.py still work?")
    assert {*[*files][:2]} == {"docs/new.md", "shop/part9.py"}


def test_history_and_pending_changes_count(shop):
    write_files(shop, {"shop/part4.py": "x = 1\n"})
    git(shop, "commit", "-qam", "Retry the webhook")
    write_files(shop, {"shop/part9.py": "x = 2\n"})
    files = ranked(shop, "Webhooks arrive twice")
    assert {path: why for path, why in files.items() if why} == {
        "shop/part4.py": 'changed by "Retry the webhook"',
        "shop/part9.py": "has pending changes",
    }


@pytest.mark.parametrize(
    "trace",
    [
        'File "/srv/app/run.py", line 3, in main\nFile "/srv/app/db/pool.py", line 9, in take\n'
        'File "/usr/lib/python3/queue.py", line 1, in get',
        "at take (webpack:///app/db/pool.py:9:1)\n at x (/lib/queue.py:1)\n at main (app/run.py:3)",
    ],
)
def test_a_stack_trace_is_read_from_its_innermost_frame_in_the_project(trace):
    paths = ["app/run.py", "app/db/pool.py", "app/net/pool.py", "app/queue.py"]
    assert find_mentions(trace, paths).frames == ["app/db/pool.py", "app/run.py"]


@pytest.mark.parametrize(
    "code",
    [
        "    async def take(self):",
        "func (p *Pool) take() error {",
        "pub(crate) async fn take<T>(x: T) {",
        "export const take = async (id) => {",
        "Pool.prototype.take = function () {",
        "  take(id: string): Row {",
        "    public static List<Row> take(int id)\r\n    {",
        "static struct row *take(int id)\n{",
        "Row Pool::take(int id) const {",
        "  def self.take",
        "take() {",
    ],
)
def test_definitions_are_found_in_any_language(code):
    calls = "\n  if (ready(x)) {\n  return give(x);\n  } else if (y) {\n"
    assert b"take" in definitions(code.encode())
    assert not definitions(calls.encode())


def test_a_huge_project_is_searched_by_the_start_of_its_large_files(monkeypatch):
    monkeypatch.setattr(search, "_MOST_BYTES", 1000)
    assert search._fair_share([100, 100, 5000, 9000]) == 400
    assert search._fair_share([100, 200]) == search.LONGEST_READ


@settings(max_examples=40, deadline=None)
@given(st.text(st.characters(codec=None)) | st.text('a_B./\\:"`(1 \n<!->é中'))
def test_any_question_ranks_every_file_even_a_missing_one(tmp_path_factory, question):
    folder = tmp_path_factory.getbasetemp() / "ranked"
    write_files(folder, {"a.py": "def a_B(): pass\n", "B/é.md": "中 a", "empty": ""})
    sizes = {"a.py": 16, "B/é.md": 5, "empty": 0, "gone.py": 9}
    assert rank_paths(folder, sizes, question, ["gone.py"]).keys() == sizes.keys()
