"""The values in a Kubernetes Secret, which are secret whatever their names."""

import re
from collections.abc import Iterator

from oracle_tui.pack.secret_check.rule import Located, Rule
from oracle_tui.pack.secret_check.value_checks import is_placeholder

_KIND = r"""(?m)^ *kind: *["']?Secret["']? *\r?$"""

_DOCUMENT = re.compile(rb"(?m)(?:^(?!---).*\n?)+")
_DATA = re.compile(rb"(?m)^( *)(?:data|stringData): *\r?\n((?:\1 .*\n?|\r?\n)*)")
# One word on its key's line, or base64 on the next. A settings file is left to the other rules.
_ENTRY = re.compile(
    rb"""(?m)^ +[\w.-]+: +(?:[|>]-?\s+(?=[\w+/=]{16}))?["']?([^\s"']{6,})["']? *(?:#.*)?\r?$"""
)


def _values(data: bytes) -> Iterator[Located]:
    for document in _DOCUMENT.finditer(data):
        if re.search(_KIND.encode(), document[0]):
            for section in _DATA.finditer(data, *document.span()):
                for entry in _ENTRY.finditer(data, *section.span(2)):
                    if not is_placeholder(entry[1].decode(errors="replace")):
                        yield entry.start(), entry.span(1)


RULES = (Rule("kubernetes-secret", _KIND, locate=_values),)
