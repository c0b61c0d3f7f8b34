"""Markdown helpers that the sites share."""

import re

CODE = re.compile(r"(?ms)^[ \t>]*(`{3,}|~{3,}).*?(?:^[ \t>]*\1|\Z)|`[^`\n]+`")


def link(title: str, url: str) -> str:
    """A link that no title or address can break out of."""
    title = re.sub(r"[\\\[\]]", r"\\\g<0>", " ".join(title.split()))
    url = re.sub(r"[\x00- ()<>\\]", lambda found: f"%{ord(found[0]):02X}", url)
    return f"[{title}]({url})"
