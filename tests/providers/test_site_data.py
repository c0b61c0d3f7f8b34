"""The built-in site data, and the user's selector overrides."""

import pytest

from oracle_tui.errors import OracleError
from oracle_tui.providers import site_data


def test_overrides_come_first_and_mistakes_are_named():
    path = site_data.overrides_path()
    path.parent.mkdir(parents=True)
    path.write_text('{"chatgpt": {"fileInput": "input.new"}}\r\n', encoding="utf-8-sig")
    ours = site_data.built_in("chatgpt").controls["file_input"]
    assert site_data.load("chatgpt").controls["file_input"] == ["input.new", *ours]

    for text, cause in [('{"chatgpt": {"sned": "b"}}', "sned"), ('{"bing": {}}', "bing")]:
        path.write_text(text)
        with pytest.raises(OracleError, match=cause):
            site_data.load("chatgpt")
