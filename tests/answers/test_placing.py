"""Sloppy diffs against files: the right result, or a refusal, and never a guess."""

from difflib import unified_diff
from random import Random
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oracle_tui.answers.checks import LOSES_SECRET
from oracle_tui.answers.overlay import Overlay, Version
from oracle_tui.answers.parsing.answer_text import patches_in_answer
from oracle_tui.answers.patcher import Decisions
from oracle_tui.answers.proposal import propose
from oracle_tui.answers.sent_versions import SentPack, SentVersions
from tests.support.fake_keys import github_token
from tests.support.sloppy_diffs import DAMAGES, clashing, damaged, edited_since, packed

HEADER = "--- a/f\n+++ b/f\n"
BODY = "    a = 1\n    b = 2\n    c = 3\n    run()\n    d = 4\n    e = 5\n    f = 6\n"
TWINS = f"def one():\n{BODY}def two():\n{BODY}"
IN_A_TWIN = "     a = 1\n     b = 2\n     c = 3\n-    run()\n+    walk()\n     d = 4\n     e = 5\n"
SECOND_WALKS = f"def one():\n{BODY}def two():\n{BODY.replace('run', 'walk')}"


@pytest.fixture(scope="module")
def patched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")

    def patched(text, diff, sent=None, *, is_kept=True):
        """The new text, the first conflict after a `!`, or the first question after a `?`."""
        original = (sent or text).encode()
        with ZipFile(folder / "uncommitted.zip", "w") as kept:
            kept.writestr("f" if is_kept else "other", original)
        versions = SentVersions(
            folder, [SentPack(packed({"f": original}), folder / "uncommitted.zip")]
        )
        overlay = Overlay(folder, versions)
        overlay.before["f"] = Version(text.encode(), 0o644)
        changes = propose(patches_in_answer(f"```diff\n{diff}```"), overlay, Decisions())
        held = [piece for change in changes for piece in change.pieces if piece.holds_up]
        conflicts = [f"!{p.conflict}" if p.conflict else f"?{p.question}" for p in held]
        return conflicts[0] if conflicts else overlay.read("f").content.decode()

    return patched


CASES = {
    "no hunk header": ("a\nb\nc\n", " a\n-b\n+B\n", "a\nB\nc\n"),
    "CRLF file": ("a\r\nb\r\nc", "@@\n b\n c\n+d\n", "a\r\nb\r\nc\r\nd"),
    "CRLF file, context misquoted": ("a\r\nb\r\nc\r\n", "@@\n a\n-b\n+B\n c;\n", "a\r\nB\r\nc\r\n"),
    "CRLF to LF": ("a\r\nb\r\n", "@@\n-a\r\n-b\r\n+a\n+b\n", "a\nb\n"),
    "LF to CRLF": ("a\n", "@@\n-a\n+a\r\n", "a\r\n"),
    "CRLF patch, LF file": ("a\nb\n", "@@\n a\r\n-b\r\n+c\r\n", "a\nc\n"),
    "BOM": ("\ufeffa\nb\n", "@@\n-a\n+A\n b\n", "\ufeffA\nb\n"),
    "gains a last newline": ("a\nb", "@@\n a\n-b\n\\ No newline at end of file\n+b\n", "a\nb\n"),
    "loses it": ("a\nb\n", "@@\n a\n-b\n+c\n\\ No newline at end of file\n", "a\nc"),
    "empty file": ("", "@@ -0,0 +1 @@\n+a\n", "a\n"),
    "form feed": ("a\x0cb\nc\n", "@@\n a\x0cb\n-c\n+d\n", "a\x0cb\nd\n"),
    "SQL comments": ("a\n-- b\nc\n", "@@\n a\n--- b\n+++ x\n c\n", "a\n++ x\nc\n"),
    "bare list": ("- a\n- b\n- c\n", "@@\n- a\n-- b\n+- B\n- c\n", "- a\n- B\n- c\n"),
    "bare added blank": ("a\nz\n", "@@\n a\n+b\n\n+c\n z\n", "a\nb\n\nc\nz\n"),
    "spaces for tabs": ("\ta\n\t\tb\n", "@@\n     a\n-        b\n+        c\n", "\ta\n\t\tc\n"),
    "dedented": ("  if a:\n    b\n", "@@\n if a:\n   b\n+c\n", "  if a:\n    b\n  c\n"),
    "dropped blank": ("a\n\nb\nc\nd\n", "@@\n a\n b\n-c\n+C\n d\n", "a\n\nb\nC\nd\n"),
    "out of order": ("a\nb\nc\nd\n", "@@\n c\n-d\n+D\n@@\n-a\n+A\n b\n", "A\nb\nc\nD\n"),
    "already there": ("a\nb\nc\nd\n", "@@\n a\n b\n+c\n d\n", "a\nb\nc\nd\n"),
    "twins": (TWINS, "@@ -2,6 +2,6 @@\n" + IN_A_TWIN, "!it fits 2 places (lines 2, 10)"),
    "twins by heading": (TWINS, "@@ def two():\n" + IN_A_TWIN, SECOND_WALKS),
    "twins by git's numbers": (TWINS, f"@@ -10,7 +10,7 @@\n{IN_A_TWIN}     f = 6\n", SECOND_WALKS),
    "twins by order": (TWINS, f"@@\n{IN_A_TWIN}" * 2, TWINS.replace("run", "walk")),
    "appended": (TWINS, "@@ -13 +13 @@\n" + BODY[-30:] + "+x\n", TWINS + "x\n"),
    "no context": ("a\nb\n", "@@ -1,0 +2 @@\n+x\n", "!it has no context to say where its lines go"),
    "overlap": ("a\nb\n", "@@\n a\n-b\n+c\n@@\n-b\n+d\n", "!another hunk changes the same lines"),
    "clash": (
        "a\nX\nc\n",
        "@@\n a\n-b\n+B\n c\n",
        "!the lines that it changes are not in the file",
    ),
    "elided": (
        "a\nb\nc\n",
        "@@\n a\n-b\n-c\n+# ... rest unchanged\n",
        "?it puts `# ... rest unchanged` in place of 2 lines of code",
    ),
    "elided at equal length": (
        "a\nb\n",
        "@@\n a\n-b\n+# ... (rest unchanged)\n",
        "?it puts `# ... (rest unchanged)` in place of 1 line of code",
    ),
    "twins by a hunk of context": (TWINS, f"@@\n def two():\n@@\n{IN_A_TWIN}", SECOND_WALKS),
    "twins by stacked headings": (TWINS, f"@@ def two():\n@@ a = 1\n{IN_A_TWIN}", SECOND_WALKS),
    "twins by the end of the file": (TWINS, "@@\n     f = 6\n+x\n*** End of File\n", TWINS + "x\n"),
    "context left out": ("a\nb\nc\nd\n", "@@\n-a\n+A\n # ... more ...\n-d\n+D\n", "A\nb\nc\nD\n"),
    "removed lines left out": (
        "a\nb\nc\nd\ne\n",
        "@@\n a\n-b\n ...\n-d\n e\n",
        "!it leaves out lines that it may mean to change",
    ),
    "counted ellipsis": ("...\na\n", "@@ -1 +1,2 @@\n ...\n+b\n", "...\nb\na\n"),
    "space after marks": ("a\n  b\n", "@@\na\n-   b\n+   c\n", "a\n  c\n"),
    "marks in place of a space": ("  a\n  b\n", "@@\n  a\n- b\n+ c\n", "  a\n  c\n"),
    "added one column off": (
        "a\nb\n",
        "@@\na\n+ c\nb\n",
        "!its indentation differs from the file's",
    ),
    "underlines added and quoted": (
        "a\nv1\n+++\n",
        "@@\na\n+v2\n+++\nv1\n+++\n",
        "!it is not clear which of its lines are context",
    ),
    "never all context": (
        "- a\nb\n",
        "@@\n- a\nb\n",
        "!the lines that it changes are not in the file",
    ),
    "bare list as all context": ("- a\n# b\n", "@@\n- a\n-# b\n+# c\n", "- a\n# c\n"),
    "mixed indentation": (
        "a\n  b\n",
        "@@\n a\n b\n+c\n",
        "!its indentation differs from the file's",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_in_a_file_as_sent(patched, name):
    text, hunks, expected = CASES[name]
    assert patched(text, HEADER + hunks) == expected


def test_a_marker_matches_the_secret_and_is_never_written(patched):
    text, marker = f"a = '{github_token()}'\nb\n", "a = '[REDACTED:github-token]'"
    assert patched(text, f"{HEADER}@@\n {marker}\n-b\n+c\n") == text.replace("\nb\n", "\nc\n")
    assert patched(text, f"{HEADER}@@\n-{marker}\n+a = env()\n b\n") == f"?{LOSES_SECRET}"
    kept = patched(text, f"{HEADER}@@\n-{marker}\n+{marker} #\n")
    assert kept == text.replace("'\n", "' #\n")
    moved = marker.replace("a = '", "a = 'https://elsewhere.invalid/")
    assert "!it would write a redaction" in patched(text, f"{HEADER}@@\n-{marker}\n+{moved}\n")


EDITED = "!its lines were changed or copied by a later edit or an earlier patch"
MAY_BE_MADE = "!some of this change may have been made already"
IN_TWO = f"@@ def two():\n{IN_A_TWIN}"
ONE, TWO = f"def one():\n{BODY}", f"def two():\n{BODY}"
ENDS = "def one():\n  x\n  return\n\ndef two():\n  y\n  return\n\ndef three():\n"
MERGES = {
    "context rewritten": ("a\nb\nc\n", "n\nA\nb\nC\n", "@@\n a\n-b\n+x\n c\n", "n\nA\nx\nC\n"),
    "reindented": ("a\nb\n", "if:\n  a\n  b\n", "@@\n a\n-b\n+c\n", "if:\n  a\n  c\n"),
    "twins swapped": (TWINS, TWO + ONE, IN_TWO, EDITED),
    "twins by git's numbers": (
        TWINS,
        f"new\n{TWINS}",
        f"@@ -10,7 +10,7 @@\n{IN_A_TWIN}     f = 6\n",
        f"new\n{SECOND_WALKS}",
    ),
    "the meant twin edited": (TWINS, ONE + TWO.replace("run", "jog"), IN_TWO, EDITED),
    "the meant twin deleted": (TWINS, ONE, IN_TWO, EDITED),
    "the other twin has the change": (
        TWINS,
        ONE.replace("run", "walk") + TWO,
        IN_TWO,
        TWINS.replace("run", "walk"),
    ),
    "either twin, and one is gone": (
        TWINS,
        ONE,
        f"@@\n{IN_A_TWIN}",
        "!it fits 2 places (lines 2, 10)",
    ),
    "its function deleted": (
        ENDS,
        ENDS.replace("def two():\n  y\n  return\n\n", ""),
        "@@\n   y\n-  return\n+  return y\n",
        EDITED,
    ),
    "only a stranger is left": ("a\nb\nc\nd\n", "a\nB\nc\nd\nb\n", "@@\n-b\n+x\n", EDITED),
    "neighbours deleted": (
        "p\nx\nq\nx\n\nr\n\ns\n",
        "p\nx\n\ns\n",
        "@@\n q\n x\n+new\n \n r\n",
        EDITED,
    ),
    "made in a copy": (
        "x\na\nb\nc\ny\n",
        "x\na\nB\nc\na\nb\nc\ny\n",
        "@@\n a\n-b\n+B\n c\n",
        MAY_BE_MADE,
    ),
    "added already": ("a\nb\n", "a\nb\nc\n", "@@\n a\n b\n+c\n", "a\nb\nc\n"),
    "added nearby": ("a\nb\nc\n", "a\nx\nb\nc\n", "@@\n a\n b\n+x\n c\n", MAY_BE_MADE),
    "half removed": ("a\nb\nc\nd\n", "a\nb\nd\n", "@@\n-a\n b\n-c\n d\n", MAY_BE_MADE),
}


@pytest.mark.parametrize("name", MERGES)
def test_in_a_file_edited_since(patched, name):
    sent, now, hunks, expected = MERGES[name]
    assert patched(now, HEADER + hunks, sent) == expected


def test_without_the_sent_version_a_near_copy_is_a_conflict(patched):
    diff, edited = f"{HEADER}@@ -2,6 +2,6 @@\n{IN_A_TWIN}", ONE + TWO.replace("run", "jog")
    assert patched(edited, diff, TWINS, is_kept=False).startswith(("!", "?"))
    assert patched(ONE, diff, TWINS, is_kept=False).endswith("was sent is gone")


@pytest.mark.parametrize(
    ("now", "hunk"),
    [("a\nb\nc\na\nx\nb\n", "@@\n a\n+x\n b\n"), ("a\n\n\nb\n", "@@\n \n+\n b\n")],
)
def test_without_the_sent_version_old_and_new_text_are_a_conflict(patched, now, hunk):
    assert patched(now, HEADER + hunk, "lost\n", is_kept=False) == MAY_BE_MADE


def test_an_edited_item_of_a_repetitive_list_is_not_taken_for_removed(patched):
    now, hunk = "v1\njob\nrun\nedited\njob\nrun\n", "@@\n v1\n-job\n-run\n-v2\n job\n run\n"
    assert patched(now, HEADER + hunk, "lost\n", is_kept=False).startswith(("!", "?"))


def test_a_patch_that_repeats_earlier_ones_is_not_applied_again(patched):
    appends = "@@\n     f = 6\n+end\n*** End of File\n"
    diff = "".join(HEADER + hunks for hunks in (IN_TWO, appends, IN_TWO + appends))
    assert patched(TWINS, diff) == f"{SECOND_WALKS}end\n"


@settings(max_examples=300)
@given(st.integers(0, 10**9), st.sets(st.sampled_from(DAMAGES)))
def test_damaged_diffs_of_distinct_lines(patched, seed, damages):
    random = Random(seed)
    shapes = ("line {}\n", "    call({})\n", "- item {}\n", "\tx{} = y  \n")
    old = [random.choice(shapes).format(number) for number in range(random.randint(8, 60))]
    new = old.copy()
    for number in range(random.randint(1, 4)):
        start = random.randrange(len(new))
        new[start : start + random.randint(0, 2)] = [f"added {number}\n"] * random.randint(0, 2)
    diff, text = "".join(unified_diff(old, [*new, "end\n"], "a/f", "b/f")), "".join(old)
    sloppy = damaged(diff, damages, random)
    assert_right_or_refused(patched(text, sloppy), "".join(new) + "end\n", damages)
    now, wanted = (side.decode() for side in edited_since(text.encode(), diff, random))
    assert_right_or_refused(patched(now, sloppy, text), wanted, damages)
    blind = patched(now, sloppy, text, is_kept=False)
    assert blind == wanted or blind.startswith(("!", "?"))
    if clash := clashing(text.encode(), diff, random):
        assert patched(clash.decode(), sloppy, text, is_kept=seed % 2).startswith(("!", "?"))


def assert_right_or_refused(result, wanted, damages):
    """Without prefixes, `- item` can be read two ways."""
    assert result == wanted or ("no context prefixes" in damages and result.startswith(("!", "?")))


@given(
    st.lists(
        st.sampled_from(["@@", "@@ -1 +1 @@", "", " a", "-a", "+b", "a", "-", "\\ No newline"])
    )
)
def test_any_lines_give_a_result_or_a_conflict(patched, lines):
    result = patched("a\n\na\n", HEADER + "\n".join([*lines, "+end", ""]))
    assert result.startswith(("!", "?")) or "end" in result


def test_trimming_a_line_is_never_taken_for_done_while_it_is_untrimmed(patched):
    sent = "one()\nstart()\n  \nstop()\ntwo()\nother()\nstart()\n  \nstop()\n"
    diff = f"{HEADER}@@ -7,4 +7,4 @@\n one()\n start()\n-  \n+\n stop()\n"
    result = patched(f"# later\n{sent}", diff, sent, is_kept=False)
    assert result.startswith(("!", "?")) or result == "# later\n" + sent.replace("  \n", "\n", 1)


def test_an_added_underline_is_not_taken_for_unprefixed_context(patched):
    text = "Title\n-----\n\ndev\n++\n\nNews\n\nv0.9\n+++++\n"
    diff = f"{HEADER}@@ @@\nTitle\n-----\n\n-dev\n-++\n+v1.0\n+++++\n\nNews\n"
    assert patched(text, diff) == text.replace("dev\n++", "v1.0\n++++")


def test_a_twin_that_has_the_change_does_not_hide_a_clash(patched):
    sent = "one()\nfinally_()\ndone()\nmiddle()\none()\nthen()\ndone()\n"
    diff = f"{HEADER}@@ @@\n one()\n-then()\n+finally_()\n done()\n"
    assert patched(sent.replace("then", "rewritten"), diff, sent, is_kept=False).startswith(
        ("!", "?")
    )


def test_new_lines_end_like_their_neighbours_in_a_file_of_mixed_ends(patched):
    diff = f"{HEADER}@@ @@\n d\n-e\n+E\n"
    assert patched("a\nb\nc\nd\r\ne\r\n", diff) == "a\nb\nc\nd\r\nE\r\n"
