import json
from pathlib import Path
from random import Random

import pytest
from splintr import Tokenizer

from oracle_tui.locations import PACKAGE
from oracle_tui.pack.tokens import TokenTally, count_tokens

CODE = "".join(path.read_text() for path in sorted(PACKAGE.rglob("*.py")))
PROSE = "".join(path.read_text() for path in sorted(Path(__file__).parents[2].glob("docs/*.md")))
WORDS = "解析 配置 文件 时 出错 。 не удалось прочитать файл 設定 を 読み込め ません 🙂".split()  # noqa: SIM905
TEXTS = {
    "code": CODE,
    "minified": "".join(CODE.split()),
    "prose": PROSE * 3,
    "json": json.dumps([{"id": n, "ratio": n / 7} for n in range(20_000)], indent=2),
    "not English": " ".join(Random(0).choices(WORDS, k=50_000)),
}


def exact(text):
    return len(Tokenizer.from_pretrained("o200k_base").encode_ordinary(text))


@pytest.mark.parametrize(("text", "tokens"), [("", 0), ("hello world", 2), (b"a\xffb", 3)])
def test_a_short_text_is_counted_exactly(text, tokens):
    assert count_tokens(text) == tokens


def test_a_special_token_is_only_text():
    assert count_tokens("<|endoftext|>") == 7


@pytest.mark.parametrize("kind", TEXTS)
def test_a_long_text_is_within_five_percent(kind):
    assert count_tokens(TEXTS[kind]) == pytest.approx(exact(TEXTS[kind]), rel=0.05)


def test_a_tally_adds_up_texts_of_any_size():
    tally = TokenTally()
    for text in [*TEXTS.values()] * 2:
        tally.add(text.encode())
    assert tally.total() == tally.total()
    assert tally.total() == pytest.approx(2 * sum(map(exact, TEXTS.values())), rel=0.05)
