"""Imports point one way, and quick commands load nothing heavy."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from oracle_tui.locations import PACKAGE

LAYERS = (
    {"pack", "providers", "pi"},
    {"jobs", "answers", "council", "side", "advisor", "workbench", "guard"},
    {"tools"},
    {"cli", "host", "ui", "__main__"},
)
ONLY_IN = {"textual": "ui/", "playwright": "providers/"}
ONLY_IN["oracle_tui.standin"] = ("standin/", "cli/demo.py")


def layer(name):
    """Top-level modules stand with the lowest layer."""
    return next((number for number, names in enumerate(LAYERS) if name in names), 0)


def imports():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for alias in node.names:
                    yield path.relative_to(PACKAGE), prefix + alias.name


def test_imports_point_one_way():
    wrong = []
    for path, name in imports():
        importer = path.parts[0].removesuffix(".py")
        if name.startswith("oracle_tui.") and layer(name.split(".")[1]) > layer(importer):
            wrong.append((str(path), name))
        for library, place in ONLY_IN.items():
            if f"{name}.".startswith(f"{library}.") and not str(path).startswith(place):
                wrong.append((str(path), name))
    assert wrong == []


def test_the_window_has_no_circle_of_imports():
    """Imports inside functions, and those for types alone, count too."""
    modules = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        for path in (PACKAGE / "ui").rglob("*.py")
    }
    graph = TopologicalSorter()
    for path, name in imports():
        importer = ".".join((PACKAGE.name, *path.with_suffix("").parts))
        graph.add(importer, *modules & {name, name.rpartition(".")[0]})
    assert modules & set(graph.static_order()) > {"oracle_tui.ui.app"}


@pytest.mark.parametrize("command", ["status", "--help"])
def test_quick_commands_load_nothing_heavy(repo, command):
    arguments = [sys.executable, "-X", "importtime", "-m", "oracle_tui", command]
    trace = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in trace.splitlines()}
    assert "oracle_tui.cli.main" in loaded
    assert not loaded & {"asyncio", "textual", "rich", "playwright", "httpx", "zstandard"}
