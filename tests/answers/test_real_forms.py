"""The forms in which models really give changes: each is applied as meant, or held back."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.proposals import proposed

CART = '''import math


class Cart:
    """Holds items."""

    def __init__(self):
        self.items = []

    # Taxes come later.
    @cached
    def total(self):
        # Prices are in cents.
        prices = [item.price for item in self.items]
        check(prices)
        return math.fsum(prices)

    def clear(self):
        self.items = []


def load(
    path, strict
):
    text = read(path)
    return parse(text, strict)


if __name__ == "__main__":
    load("cart.json", True)
'''
ROUNDED = CART.replace("math.fsum(prices)", "round(sum(prices))")
ROUND = "-        return math.fsum(prices)\n+        return round(sum(prices))\n"
SAVE = "def save(path):\n    write(path)\n"
WITH_SAVE = CART.replace("\n\nif __name__", f"\n\n{SAVE}\n\nif __name__")
CLEAR = "def clear(self):\n    self.items.clear()\n"
CLEARED = CART.replace("self.items = []\n\n\ndef", "self.items.clear()\n\n\ndef")


def block(text, info="python"):
    return f"```{info}\n{text}```\n"


def diff(body, header="--- a/cart.py\n+++ b/cart.py\n@@\n"):
    return block(header + body, "diff")


def added(text):
    return textwrap.indent(text, "+", lambda _: True)


APPLIED = {
    "stars": (diff(ROUND, "*** cart.py\n@@\n"), ROUNDED),
    "stars and dashes": (diff(ROUND, "*** a/cart.py\n--- b/cart.py\n@@\n"), ROUNDED),
    "only the old name": (diff(ROUND, "--- cart.py\n@@\n"), ROUNDED),
    "end marker with a plus": (
        diff(ROUND + "+*** End Patch\n", "*** Begin Patch\n*** Update File: cart.py\n@@\n"),
        ROUNDED,
    ),
    "markers as comments": (
        block(f"# *** Begin Patch\n# *** Update File: cart.py\n@@\n{ROUND}# *** End Patch\n", ""),
        ROUNDED,
    ),
    "fence with a plus": (diff(ROUND).replace("\n```\n", "\n+```\n") + "\nDone.\n", ROUNDED),
    "indented inside its fence": (
        diff(textwrap.indent(f"@@\n{ROUND}", "    "), "--- cart.py\n"),
        ROUNDED,
    ),
    "no fence": (f"Try:\n\n--- a/cart.py\n+++ b/cart.py\n@@\n{ROUND}\nDone.\n", ROUNDED),
    "another language's fence": (f"In `cart.py`:\n\n{block(ROUND)}", ROUNDED),
    "no name at all": (diff(ROUND, "@@\n"), ROUNDED),
    "a hunk above the first @@": (
        "In `cart.py`:\n\n" + diff(ROUND, "-import math\n+import decimal\n@@\n"),
        ROUNDED.replace("import math", "import decimal"),
    ),
    "a comment left out": (
        diff(
            "-    def total(self):\n+    def total(self, tax):\n"
            "         prices = [item.price for item in self.items]\n"
        ),
        CART.replace("total(self)", "total(self, tax)"),
    ),
    "a blank line removed, beside a misquote": (
        diff(
            "     def __init__(self):\n         self.item = []\n"
            "-\n+    size = 0\n     # Taxes come later.\n"
        ),
        CART.replace("[]\n\n    # Taxes", "[]\n    size = 0\n    # Taxes"),
    ),
    "code left out": (diff(f"     def total(self):\n{ROUND}"), ROUNDED),
    "wrapped otherwise": (
        diff("-def load(path, strict):\n+def load(path):\n     text = read(path)\n"),
        CART.replace("load(\n    path, strict\n)", "load(path)"),
    ),
    "two spaces a level": (
        diff("   def clear(self):\n-    self.items = []\n+    self.items.clear()\n"),
        CLEARED,
    ),
    "a lost plus that the counts prove": (
        diff(
            "     text = read(path)\n     log(text)\n"
            "-    return parse(text, strict)\n+    return text\n",
            "--- a/cart.py\n+++ b/cart.py\n@@ -25,2 +25,3 @@\n",
        ),
        CART.replace("return parse(text, strict)", "log(text)\n    return text"),
    ),
    "a function after ...": (
        diff(f" def load(path, strict):\n     ...\n \n{added(SAVE)}"),
        WITH_SAVE,
    ),
    "a function with no context": (diff(added(SAVE)), WITH_SAVE),
    "a function after half of one": (diff(f"     text = read(path)\n{added(SAVE)}"), WITH_SAVE),
    "an import with no context": (
        diff("+import os\n"),
        CART.replace("math\n", "math\nimport os\n", 1),
    ),
    "a method above a decorated one": (
        diff("+    def size(self):\n+        return 1\n+\n     def total(self):\n"),
        CART.replace("    # Taxes", "    def size(self):\n        return 1\n\n    # Taxes"),
    ),
    "the whole file": (f"Use this as the whole of `cart.py`:\n\n{block(ROUNDED)}", ROUNDED),
    "the whole file, just named": (f"cart.py\n{block(ROUNDED)}", ROUNDED),
    "the whole file, named inside": (block(f"# cart.py\n{ROUNDED}"), ROUNDED),
    "a here-document": (block(f"cat <<'EOF' > ./cart.py\n{ROUNDED}EOF\npytest\n", "sh"), ROUNDED),
    "appended": (block("cat >> cart.py <<'EOF'\nrun()\nEOF\n", "bash"), f"{CART}run()\n"),
    "a method": (f"In `cart.py`, `clear` becomes:\n\n{block(CLEAR)}", CLEARED),
    "a method, with no file named": (f"Replace `clear` with:\n\n{block(CLEAR)}", CLEARED),
    "a method keeps its decorator": (
        "In `cart.py`:\n\n" + block("    def total(self):\n        return 0\n"),
        CART[: CART.index("        # Prices")]
        + "        return 0\n"
        + CART[CART.index("\n    def clear") :],
    ),
    "part of a class": (
        "**cart.py**\n"
        + block(f"class Cart:\n    # ... as before ...\n\n{textwrap.indent(CLEAR, '    ')}"),
        CLEARED,
    ),
    "part of a function": (
        "**cart.py**\n"
        + block(
            "def load(\n    path, strict\n):\n    log(path)\n    text = read(path)\n    # ...\n"
        ),
        CART.replace("    text =", "    log(path)\n    text ="),
    ),
    "a new function and its import": (
        "Add this to `cart.py`:\n\n" + block(f"import os\n\n{SAVE}"),
        WITH_SAVE.replace("math\n", "math\nimport os\n", 1),
    ),
    "old and new": (
        "In `cart.py`, replace:\n\n"
        + block("return math.fsum(prices)\n")
        + "\nwith:\n\n"
        + block("return round(sum(prices))\n"),
        ROUNDED,
    ),
    "a quotation beside a diff": (
        f"In `cart.py`:\n\n{block('check(prices)' + chr(10))}\nDon't add floats:\n\n{diff(ROUND)}",
        ROUNDED,
    ),
    "another way, in words only": (
        f"{diff(ROUND)}\nAlternatively, count in cents.\n\n## Next\n\nAnd:\n\n{diff(added(SAVE))}",
        WITH_SAVE.replace("math.fsum(prices)", "round(sum(prices))"),
    ),
}


@pytest.mark.parametrize("name", APPLIED)
def test_applied(tmp_path, name):
    answer, expected = APPLIED[name]
    result = proposed(tmp_path, {"cart.py": CART, "README.md": "# Cart\n"}, answer)
    assert (result.left_out, result.written) == ("", {"cart.py": expected})


def with_remark(remark):
    removed = "-    text = read(path)\n-    return parse(text, strict)\n"
    return diff(f"{removed}+    text = read(path, 'utf-8')\n+    {remark}\n")


HELD = {
    "a lost plus": (diff(f"         check(prices)\n         log(prices)\n{ROUND}"), "has no +"),
    "a lost plus at the end": (diff(f"{ROUND}         audit()\n"), "has no +"),
    "a remark for the code to remove": (
        diff("     def clear(self):\n-        # existing logic\n+        return None\n"),
        "leaves out lines",
    ),
    "a new line that the file has in place of its context": (
        diff("     text = read(name)\n+    text = read(path)\n     return parse(text, strict)\n"),
        "made already",
    ),
    "a comment that stands for another place": (
        diff("     text = read(path)\n+    start()\n     # in stop():\n+    stop()\n"),
        "comment above",
    ),
    "a new file that exists": (
        diff("+x = 1\n", "--- /dev/null\n+++ b/cart.py\n@@\n"),
        "would replace",
    ),
    "a remark for code": (with_remark("# der Rest bleibt"), "in place of 1 line"),
    "a remark after code": (
        diff(
            "-    text = read(path)\n-    return parse(text, strict)\n"
            "+    text = read(path)  # ...\n"
        ),
        "in place of 1 line",
    ),
    "a hunk that lost every plus": (diff(f"{ROUND}@@\n def three():\n     return 3\n"), "has no +"),
    "two versions of a method": (
        f"In `cart.py`:\n{block(CLEAR)}\nFaster:\n{block(CLEAR.replace('clear()', 'drop()'))}",
        "earlier patch",
    ),
    "dots for code": (with_remark("..."), "in place of 1 line"),
    "a docstring for code": (with_remark('"""The rest stays."""'), "in place of 1 line"),
    "a remark in a whole file": (
        "The full `cart.py`:\n\n" + block("import os\n\n# all of the old code\n"),
        "needs a yes",
    ),
    "a sketch of a function": (
        "**cart.py**\n" + block("def clear(self, hard):\n    ...\n"),
        "needs a yes",
    ),
    "a class that lacks methods": (
        "**cart.py**\n" + block(f"class Cart:\n{textwrap.indent(CLEAR, '    ')}"),
        "leaves out `__init__`",
    ),
    "broken syntax": (diff(ROUND.replace("))", ")")), "no longer parse"),
    "a function twice": (diff(added("def load(path):\n    return 1\n")), "`load` twice"),
    "a statement with no context": (diff("+        log(self)\n"), "no context"),
    "only a blank line as context": (diff(" \n+    size = 3\n+    grow()\n"), "no context"),
    "another function than it names": (
        diff(ROUND, "--- a/cart.py\n+++ b/cart.py\n@@ def load(\n"),
        "fits only elsewhere",
    ),
    "only the start of a function": (
        "In `cart.py`:\n\n"
        + block("def load(path, strict):\n    check(path)\n    text = read(path)\n"),
        "only the start",
    ),
    "a fragment": (
        "**cart.py**\n" + block("for item in basket:\n    scan(item)\n"),
        "nothing shows",
    ),
    "a script that also moves files": (
        block("mv README.md old.md\ncat > a.txt <<'EOF'\na\nEOF\n", "sh"),
        "never run",
    ),
    "a here-document that the shell expands": (
        block("cat > a.txt <<EOF\n$HOME\nEOF\n", "sh"),
        "expanded",
    ),
}


@pytest.mark.parametrize("name", HELD)
def test_held_up(tmp_path, name):
    answer, reason = HELD[name]
    result = proposed(tmp_path, {"cart.py": CART, "README.md": "# Cart\n"}, answer)
    assert result.is_held_up and reason in result.left_out
    assert "cart.py" not in result.written or "earlier" in reason


@pytest.mark.parametrize(
    "answer",
    [
        "**`tax/rates.py`** (new)\n\n" + block("VAT = 20\n"),
        "Put the rate in a new module, `tax/rates.py`, which the cart imports:\n"
        + block("VAT = 20\n"),
        "Create `tax/rates.py`, which `cart.py` imports:\n\n    VAT = 20\n",
        block("VAT = 20\n") + "\nSave this as `tax/rates.py`.\n",
        "### 2. tax/rates.py\n\nIt holds the rates.\n\n" + block("VAT = 20\n"),
        block("VAT = 20\n", 'python title="tax/rates.py"'),
        block("# tax/rates.py\nVAT = 20\n"),
        block("mkdir -p tax && cd tax\ntee rates.py <<-EOF\n\tVAT = 20\n\tEOF\n", "bash"),
        block("*** /dev/null\n--- a/tax/rates.py\n+++ b/tax/rates.py\n@@\n+VAT = 20\n", "diff"),
    ],
)
def test_a_new_file_beside_a_diff(tmp_path, answer):
    result = proposed(tmp_path, {"cart.py": CART}, f"{answer}\n{diff(ROUND)}")
    assert result.written == {"tax/rates.py": "VAT = 20\n", "cart.py": ROUNDED}


def test_a_new_markdown_file_may_hold_fences(tmp_path):
    text = "# Use\n\n```sh\nmake\n```\n\nDone.\n"
    for answer in (
        "Create `use.md`:\n" + block(text, "markdown"),
        block(f"cat > use.md <<'E'\n{text}E\n", "sh"),
    ):
        assert proposed(tmp_path, {}, answer).written == {"use.md": text}


def test_code_that_is_only_described_is_not_written(tmp_path):
    result = proposed(
        tmp_path, {"cart.py": CART}, f"The current code in `cart.py`:\n{block(CLEAR)}"
    )
    assert not result.written and "describing" in result.left_out


def test_lines_for_a_list_are_appended(tmp_path):
    result = proposed(tmp_path, {".gitignore": "a\n"}, "Add to `.gitignore`:\n```\nb\n```\n")
    assert result.written == {".gitignore": "a\nb\n"}


def test_code_with_no_place_is_named_and_holds_nothing_up(tmp_path):
    answer = f"{diff(ROUND)}\n## Use\n\n{block('print(Cart().total())' + chr(10))}"
    result = proposed(tmp_path, {"cart.py": CART}, answer)
    assert not result.is_held_up and "which file" in result.left_out


@pytest.mark.parametrize(
    ("before", "between"),
    [
        ("## Option A", "## Option B"),
        ("**Approach 1: round**", "**Approach 2: save**"),
        ("Round it:", "Alternatively, save it first:"),
        ("Round it:", "Or:"),
        ("## Fix", "## Alternative"),
        ("**Fix A**", "**Fix B** (instead of A)"),
        ("First:", "If that does not work, try:"),
        ("Pick one of these.", "Saving:"),
        ("Round it:", "If you prefer to keep floats, do this instead:"),
    ],
)
def test_alternatives_are_a_choice(tmp_path, before, between):
    answer = f"{before}\n\n{diff(ROUND)}\n{between}\n\n{diff(added(SAVE))}"
    files = {"cart.py": CART}
    undecided, second = proposed(tmp_path, files, answer), proposed(tmp_path, files, answer, ["2"])
    assert undecided.is_held_up and not undecided.written
    assert not second.is_held_up and second.written == {"cart.py": WITH_SAVE}
    assert proposed(tmp_path, files, answer, ["1", "2"]).is_held_up


@pytest.mark.parametrize(
    "warning",
    [
        "Do NOT do this:\n\n{}",
        "Avoid the following, which hides the bug:\n\n{}",
        "❌ Floats\n\n{}",
        "**Wrong:**\n\n{}",
        "You might be tempted to round:\n\n{}",
        "This would be a mistake:\n\n{}",
        "## What not to do\n\nRounding loses cents.\n\n{}",
        "Rounding:\n\n{}\nDon't apply that; it loses cents.\n",
    ],
)
def test_a_counter_example_is_left_out_and_named(tmp_path, warning):
    result = proposed(tmp_path, {"cart.py": CART}, diff(added(SAVE)) + warning.format(diff(ROUND)))
    assert result.written == {"cart.py": WITH_SAVE} and "what not to do" in result.left_out


LANGUAGES = {
    "a.ts": (
        "export class A {\n  one() {\n    return 1;\n  }\n\n%s}\n",
        "  async two(n: number) {\n    return 2;\n  }\n",
    ),
    "a.jsx": (
        "const One = () => <b />;\n\n%s",
        "export const Two = () => {\n  return <i>2</i>;\n};\n",
    ),
    "a.go": (
        "package a\n\nfunc (b B) Two() int {\n\treturn 0\n}\n\n%s",
        "func (a *A) Two() int {\n\treturn 2\n}\n",
    ),
    "a.rs": (
        "impl A {\n    fn one() {}\n\n    #[inline]\n%s}\n",
        "    pub fn two(&self) -> u8 {\n        2\n    }\n",
    ),
    "A.java": (
        "class A {\n    int two() {\n        return 0;\n    }\n\n%s}\n",
        "    int two(int n) {\n        return 2;\n    }\n",
    ),
    "a.c": (
        "#include <a.h>\n\n%s\nint one(void) { return 1; }\n",
        "static int *two(void)\n{\n    return at(2);\n}\n",
    ),
    "a.cpp": ("namespace n {\n\n%s\n}\n", "int A::two() const {\n  return 2;\n}\n"),
    "A.cs": (
        "namespace N\n{\n    class A\n    {\n%s    }\n}\n",
        "        public int Two()\n        {\n            return 2;\n        }\n",
    ),
    "a.rb": ("class A\n  def one\n    1\n  end\n\n%send\n", "  def two\n    2\n  end\n"),
    "a.php": (
        "<?php\nclass A\n{\n%s}\n",
        "    public function two()\n    {\n        return 2;\n    }\n",
    ),
    "a.kt": (
        "class A {\n    val one = 1\n\n%s}\n",
        "    fun two(): Int {\n        return 2\n    }\n",
    ),
    "a.swift": (
        "struct A {\n    let one = 1\n\n%s}\n",
        "    func two() -> Int {\n        return 2\n    }\n",
    ),
    "a.css": ("a {\n  top: 1px;\n}\n\n%s", ".two > b {\n  top: 2px;\n}\n"),
}


@pytest.mark.parametrize("path", LANGUAGES)
def test_a_definition_is_replaced_in_each_language(tmp_path, path):
    frame, old = LANGUAGES[path]
    new = old.replace("2", "22")
    answer = f"In `{path}`, use:\n\n{block(textwrap.dedent(new), path.partition('.')[2])}"
    result = proposed(tmp_path, {path: frame % old}, answer)
    assert (result.left_out, result.written) == ("", {path: frame % new})


def test_a_method_of_two_classes_needs_the_class(tmp_path):
    text = "".join(f"class {name}:\n    def run(self):\n        one()\n\n\n" for name in "AB")
    new = block("def run(self):\n    two()\n")
    assert "which `run`" in proposed(tmp_path, {"m.py": text}, f"**m.py**\n{new}").left_out
    result = proposed(tmp_path, {"m.py": text}, f"In `m.py`, change `B.run`:\n{new}")
    assert result.written == {"m.py": "two()".join(text.rsplit("one()", 1))}


def test_a_line_that_two_functions_have_is_for_the_one_that_is_quoted(tmp_path):
    text = "def one():\n    a()\n    %s()\n\n\ndef two():\n    b()\n    log()\n"
    answer = diff(" def one():\n-    log()\n+    tell()\n", "--- m.py\n@@\n")
    assert proposed(tmp_path, {"m.py": text % "log"}, answer).written == {"m.py": text % "tell"}


def search(old, new):
    return f"m.py\n```\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n```\n\n"


@pytest.mark.parametrize(
    ("answer", "sizes"),
    [
        (search("    size = 5\n", "    size = 6\n") * 2, (6, 6)),
        (
            search("class A:\n    size = 5\n", "class A:\n    size = 7\n")
            + search("    size = 5\n", "    size = 6\n"),
            (7, 6),
        ),
        (
            diff(
                "-    size = 5\n+    size = 6\n@@\n class B:\n-    size = 5\n+    size = 7\n",
                "--- m.py\n@@\n",
            ),
            (6, 7),
        ),
    ],
)
def test_hunks_settle_each_other(tmp_path, answer, sizes):
    text = "class A:\n    size = %d\n\n\nclass B:\n    size = %d\n"
    assert proposed(tmp_path, {"m.py": text % (5, 5)}, answer).written == {"m.py": text % sizes}


def test_a_search_block_may_quote_an_underline(tmp_path):
    old, new = (f"Install\n=======\n\nRun the {word}.\n" for word in ("script", "installer"))
    answer = search(old, new).replace("m.py", "a.rst")
    assert proposed(tmp_path, {"a.rst": old}, answer).written == {"a.rst": new}


FRAGMENTS = [
    *(
        "```",
        "```diff",
        "```python",
        "```sh",
        "",
        "cart.py",
        "## Option A",
        "Or:",
        "> ```",
        "- ```",
    ),
    *("--- a/cart.py", "+++ b/cart.py", "@@", "*** Begin Patch", "+*** End Patch", "+```", "E"),
    *("<<<<<<< SEARCH", "=======", ">>>>>>> REPLACE", "cat > cart.py <<E", "    ...", "+", "-"),
    *("+x = 1", "-import math", " import math", "def clear(self):", "    # ...", "class Cart:"),
]


@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14))
def test_whatever_is_written_parses_and_whatever_is_not_has_a_reason(tmp_path_factory, lines):
    result = proposed(tmp_path_factory.mktemp("any"), {"cart.py": CART}, "\n".join(lines))
    compile(result.written.get("cart.py") or "", "cart.py", "exec")
    for piece in result.pieces:
        assert piece.is_taken or piece.is_applied or piece.conflict or piece.question
