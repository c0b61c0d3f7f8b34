"""Folders that stay out of a pack whole, even when they are named."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from oracle_tui import locations
from oracle_tui.config_files import load_config, project_config_path
from oracle_tui.errors import OracleError
from oracle_tui.pack.scope import lineage

GIT_DATA = "git's own data"


def check_project(project: Path) -> None:
    if Path.home().resolve().is_relative_to(project) or "." in _own_folders(project):
        raise OracleError(
            "project_too_broad",
            f"{project} holds your home folder, jobs or sign-ins, so it is never packed.",
            "Run this inside a project; `git init` makes a folder one.",
        )


def private_folders(project: Path, paths: Collection[str]) -> dict[str, str]:
    """Those around any of `paths`, each with its reason."""
    return {
        **dict(_opted_out(project, paths)),
        **dict.fromkeys(_own_folders(project), "oracle-tui's or pi's own data"),
        **dict.fromkeys(_bare_repositories(project, paths), GIT_DATA),
    }


def _own_folders(project: Path) -> Iterator[str]:
    for folder in (locations.state_dir(), locations.jobs_dir(), locations.agent_dir()):
        if folder.resolve().is_relative_to(project):
            yield str(folder.resolve().relative_to(project))


def _bare_repositories(project: Path, paths: Collection[str]) -> Iterator[str]:
    """Such as `backup.git` or `.git.old`. They hold every secret ever committed, compressed."""
    folders = (str(Path(path).parent) for path in paths if f"/{path}".endswith("/HEAD"))
    return (folder for folder in folders if (project / folder / "objects").is_dir())


def _opted_out(project: Path, paths: Collection[str]) -> Iterator[tuple[str, str]]:
    """A package or a submodule can forbid uploads in a config file of its own."""
    parents = {path.rpartition("/")[0] for path in paths}
    config_name = project_config_path(Path())
    for folder in {folder for parent in parents for folder in lineage(parent)}:
        if os.path.lexists(f"{project}/{folder}/{config_name}"):
            try:
                if not load_config(project / folder).features.oracle:
                    yield folder, f"its {config_name} forbids uploads"
            except OracleError:
                yield folder, f"its {config_name} is not valid"
