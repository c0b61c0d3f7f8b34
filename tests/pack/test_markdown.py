from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from oracle_tui.pack import markdown
from oracle_tui.pack.tokens import count_tokens
from tests.support.cli import cli_json
from tests.support.fake_keys import github_token
from tests.support.repos import git, write_files

LINES = st.lists(st.sampled_from(["```", "````py", "   ```", "## a", "", "~~~", "é", "`"]))
NAMES = st.sampled_from(["a.py", "b c", "new\nline", '"quoted"', "x.```", "文.md"])


@given(st.lists(st.tuples(NAMES, LINES.map(lambda lines: "".join(f"{it}\n" for it in lines)))))
def test_no_content_can_leave_its_block(files):
    text = b"".join(markdown.section(name, content.encode()) for name, content in files)
    assert [(name, content.decode()) for name, content in markdown.sections(text)] == files
    blocks = [token.content for token in MarkdownIt().parse(text.decode()) if token.type == "fence"]
    assert blocks == [content for _, content in files]


def test_a_markdown_pack_is_utf8_text_without_secrets(repo, tmp_path, pack):
    key = f"key = '{github_token(1)}'\n"
    files = {"bom.txt": "\ufeffé", "key.py": key, "logo.png": b"\x89PNG\0"}
    write_files(repo, files | {"old.txt": b"caf\xe9\n"})
    (repo / "link").symlink_to("README.md")
    git(repo, "add", "-A")
    packed = pack(repo, output="pack.md")
    text = (tmp_path / "pack.md").read_text()
    assert packed.members["bom.txt"] == "é\n".encode()
    assert b"key = '[REDACTED:github-token]" in packed.members["key.py"]
    assert packed.left_out == {"logo.png": "not text"} and "logo.png (not text)" in packed.readme
    assert "## link\n\nA symbolic link to 'README.md'." in text


def test_the_count_is_that_of_the_text_and_an_earlier_pack_stays_out(repo):
    report = cli_json("pack", "--output", "first.md")
    exact = count_tokens((repo / "first.md").read_bytes())
    assert abs(report["tokens"] - exact) <= 0.05 * exact
    assert cli_json("pack", "--output", "-")["files"] == report["files"]


def test_a_document_is_never_overwritten_by_a_pack(repo):
    before = (repo / "README.md").read_bytes()
    for _ in range(2):
        cli_json("pack", "-o", "pack.md")
    assert (
        cli_json("pack", "-o", "README.md", status=1)["error"]["code"] == "archive_output_invalid"
    )
    assert (repo / "README.md").read_bytes() == before
