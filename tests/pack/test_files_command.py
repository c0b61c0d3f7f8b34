import pytest

from tests.support.cli import cli, cli_json
from tests.support.repos import write_files


def test_files_lists_paths_tokens_and_reasons(repo):
    assert "No file has a word" in cli("files", "xylophone").stderr
    write_files(repo, {"src/invoice.py": "hello world", ".env": "invoice=1"})
    rows = cli_json("files", "--limit", "1", "Why is the invoice late?")
    assert rows == [{"path": "src/invoice.py", "tokens": 2, "reason": "has pending changes"}]
    heading, row = cli("files", "-", stdin="invoice").stdout.splitlines()
    assert heading.split() == ["Tokens", "File", "Why"]
    assert row.split()[:2] == ["2", "src/invoice.py"]


@pytest.mark.parametrize("arguments", [[" "], ["--limit", "0", "Why?"]])
def test_files_refuses_wrong_usage(repo, arguments):
    assert cli_json("files", *arguments, status=2)["error"]["code"] == "usage"
