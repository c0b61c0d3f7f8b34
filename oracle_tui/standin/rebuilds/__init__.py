"""Seeded rebuilds of the pages, for measuring how a driver copes with a site that has changed.

A rebuild picks one variant for some of the kinds of change. The variants come in parts. A part is
`PART.toml` here (the variants' names, and where endpoints move), `PART.tsv` (the page's words in
each language) and `web/rebuilt/PART.js` (the variants themselves).
"""

import csv
import tomllib
from functools import cache
from pathlib import Path
from random import Random
from typing import Literal, get_args

import msgspec
from msgspec import Struct

FOLDER = Path(__file__).parent
PARTS = tuple(sorted(path.stem for path in FOLDER.glob("*.toml")))
Kind = Literal[
    "names",
    "words",
    "icons",
    "form",
    "editor",
    "picker",
    "upload",
    "announcement",
    "decoys",
    "layout",
    "endpoints",
]
KINDS: tuple[Kind, ...] = get_args(Kind)
CHANCE_OF_A_KIND = 0.5
HARMLESS_EVENTS = ("announcement_closed", "dialog_closed")


class PartFile(Struct):
    variants: dict[Kind, list[str]]
    endpoints: dict[str, dict[str, str]]
    """For each variant, the new name of each path segment that moves."""


class Rebuild(Struct, frozen=True, forbid_unknown_fields=True):
    changes: dict[Kind, str]
    """The variant of each kind that changes."""
    part: str = "development"
    seed: int = 0

    def __post_init__(self) -> None:
        if self.part not in PARTS:
            raise ValueError(f"The parts are {', '.join(PARTS)}")
        for kind, variant in self.changes.items():
            if variant not in (known := variants(self.part)[kind]):
                raise ValueError(f"The variants of {kind} are {', '.join(known)}")

    def __str__(self) -> str:
        return " ".join(f"{kind}={variant}" for kind, variant in self.changes.items())

    @property
    def words(self) -> dict[str, str]:
        """The labels that differ, by their usual English."""
        language = self.changes.get("words")
        return {row["en"]: row[language] for row in _words(self.part) if language and row[language]}

    @property
    def moved(self) -> dict[str, str]:
        return _part(self.part).endpoints.get(self.changes.get("endpoints", ""), {})

    def usual_path(self, path: str) -> str | None:
        """Where the endpoint at `path` used to be. None for an address that has been given up."""
        usual = {new: old for old, new in self.moved.items()}
        segments = path.split("/")
        if any(segment in self.moved for segment in segments):
            return None
        return "/".join(usual.get(segment, segment) for segment in segments)


def variants(part: str) -> dict[Kind, list[str]]:
    return _part(part).variants


def seeded(seed: int, part: str = "development") -> Rebuild:
    """One seed in four changes one kind alone, one in ten every kind, and the rest about half."""
    chance = Random(f"{part} {seed}")
    if seed % 4 == 0:
        kinds = [KINDS[seed // 4 % len(KINDS)]]
    else:
        kinds = [kind for kind in KINDS if seed % 10 == 9 or chance.random() < CHANCE_OF_A_KIND]
    return Rebuild({kind: chance.choice(variants(part)[kind]) for kind in kinds}, part, seed)


@cache
def _part(name: str) -> PartFile:
    return msgspec.convert(tomllib.loads((FOLDER / f"{name}.toml").read_text("utf-8")), PartFile)


@cache
def _words(part: str) -> list[dict[str, str]]:
    with (FOLDER / f"{part}.tsv").open(encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter="\t"))
