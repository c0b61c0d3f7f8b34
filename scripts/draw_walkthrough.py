"""Takes one bug through the window, from the question to pi, for docs/walkthrough.md.

The window, the worker, the browser, the tests and pi are real. The site is the stand-in, and it
gives the two answers below.
"""

import asyncio
import os
import sys
from pathlib import Path

from benchmarks.harness import scratch_home
from tests.support.pi import RpcPi, pi_installed
from tests.support.repos import make_repo
from tests.support.site_jobs import save_sign_in
from tests.support.standin import chatgpt_site
from tests.support.window import sees, type_at_once, window

SIZE = (116, 30)
FILES = {
    ".gitignore": "__pycache__/\n",
    "README.md": "# Shop\n\nCarts, bills and refunds.\n",
    "docs/refunds.md": "# Refunds\n\nA refund is a bill with a negative total.\n",
    "shop/__init__.py": "",
    "shop/bill.py": '''"""Splitting a bill between guests. Amounts are in cents."""


def split(total, guests):
    share = round(total / guests)
    return [share] * guests
''',
    "shop/cart.py": "def total(items):\n    return sum(item.cents for item in items)\n",
    "shop/stock.py": "def in_stock(item):\n    return item.count > 0\n",
    "tests/__init__.py": "",
    "tests/test_bill.py": """from shop.bill import split


def test_no_cent_is_lost():
    assert sum(split(10_000, 3)) == 10_000


def test_shares_differ_by_a_cent_at_most():
    assert split(1_003, 4) == [251, 251, 251, 250]
""",
}
TEST_COMMAND = "pytest -q --tb=short"
QUESTION = "Why does a split bill lose a cent?"
FIRST_ANSWER = """## Each share is rounded by itself

`shop/bill.py:5` rounds one share and repeats it, so the error is repeated too. \
10,000 cents between three guests gives 3 * 3,333, and one cent is gone.

1. Divide with `divmod`, and hand out what is left over.
2. Refuse a bill with no guests, which now raises `ZeroDivisionError`.
3. Say in the manual who gets the odd cent of a refund.

This patch does the first:

```diff
--- a/shop/bill.py
+++ b/shop/bill.py
@@ -4,3 +4,3 @@
 def split(total, guests):
-    share = round(total / guests)
-    return [share] * guests
+    share, extra = divmod(total, guests)
+    return [share + extra] + [share] * (guests - 1)
```
"""
SECOND_ANSWER = """I gave all of the odd cents to the first guest. Each should go to another:

```diff
--- a/shop/bill.py
+++ b/shop/bill.py
@@ -4,3 +4,3 @@
 def split(total, guests):
     share, extra = divmod(total, guests)
-    return [share + extra] + [share] * (guests - 1)
+    return [share + 1] * extra + [share] * (guests - extra)
```

Two things are still open:

1. Refuse a bill with no guests.
2. Say in the manual who gets the odd cent of a refund.
"""


async def walk(project, site, save):
    site.script(FIRST_ANSWER, SECOND_ANSWER)
    async with window(project, SIZE) as pilot:
        await sees(pilot, "pi: idle")
        await pilot.press("n")
        type_at_once(pilot, QUESTION)
        await sees(pilot, QUESTION, "README.md")
        await pilot.press("tab", "j", "space", "j", "right")
        await sees(pilot, "[ ] ▸ docs/", "stock.py")
        await save(pilot, "walk-choose")

        with site.gates.midway:
            await pilot.press("ctrl+s")
            await sees(pilot, "Writing", "is gone")
            await save(pilot, "walk-watch")
        await sees(pilot, "a apply", "(guests - 1)")

        await pilot.press("a")
        await sees(pilot, "1 of 1 change", "divmod")
        await save(pilot, "walk-apply")
        await pilot.press("ctrl+s", "t")
        type_at_once(pilot, TEST_COMMAND)
        await pilot.press("ctrl+s")
        await sees(pilot, "Failed with exit status 1", "FAILED")
        await save(pilot, "walk-test")

        await pilot.press("f")
        await sees(pilot, "Follow up", "1 failed", "pending change")
        await save(pilot, "walk-send-back")
        await pilot.press("ctrl+s")
        await sees(pilot, "still open", "a apply")
        await pilot.press("a", "ctrl+s", "t", "ctrl+y")
        await sees(pilot, "Passed")

        await pilot.press("escape", "escape", "p")
        await sees(pilot, "unsent")
        await save(pilot, "walk-pi")


def draw(save):
    with scratch_home() as home, pi_installed(), chatgpt_site(stream="inline") as site:
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        save_sign_in(site)
        project = make_repo(home / "shop", FILES)
        with RpcPi(project):
            asyncio.run(walk(project, site, save))
