"""Whether a folder may be packed at all, and which folders in it always stay out."""

import os
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from oracle_tui import locations
from oracle_tui.errors import OracleError

GIT_DATA = "git's own data"

_VERSION_CONTROL = (".git", ".jj", ".hg", ".svn", ".sl", ".bzr", ".pijul", "_darcs", ".fslckout")
_MANIFESTS = frozenset(
    """
    build.gradle build.gradle.kts build.sbt build.xml build.zig cargo.toml cmakelists.txt
    composer.json configure.ac deno.json deno.jsonc deps.edn dune-project elm.json environment.yml
    flake.nix gemfile gleam.toml gnumakefile go.mod go.work justfile makefile makefile.pl
    meson.build mix.exs module.bazel package.json package.swift pipfile platformio.ini pom.xml
    project.clj project.godot project.toml pubspec.yaml pyproject.toml rakefile rebar.config
    requirements.txt sconstruct settings.gradle settings.gradle.kts setup.cfg setup.py shard.yml
    stack.yaml workspace.bazel dockerfile compose.yaml docker-compose.yml
    .cabal .csproj .fsproj .gemspec .nimble .rockspec .rproj .sln .slnx .tf .uproject .vbproj
    .vcxproj .xcodeproj
    """.split()  # noqa: SIM905
)


def check_project(project: Path) -> None:
    if Path.home().resolve().is_relative_to(project) or "." in _own_folders(project):
        raise OracleError(
            "project_too_broad",
            f"{project} holds your home folder, jobs or sign-ins, so it is never packed.",
            "Run this inside a project; `git init` makes a folder one.",
        )


def is_project(folder: Path) -> bool:
    """Whether this folder, or one around it, has version control or a build manifest."""
    folders = [folder, *enclosing_folders(folder)]
    if any(os.path.lexists(place / name) for place in folders for name in _VERSION_CONTROL):
        return True
    return any(map(_has_manifest, set(folders) - _catch_all_folders()))


def not_a_project(folder: Path) -> OracleError:
    return OracleError(
        "project_too_broad",
        f"{folder} has no version control and no build manifest, so it is not packed whole.",
        "Name the files to send, or send none. `git init` makes the folder a project.",
    )


def enclosing_folders(folder: Path) -> list[Path]:
    """The folders around this one, nearest first, short of those that all projects share."""
    shared = (Path.home().resolve(), Path(tempfile.gettempdir()).resolve())
    return [up for up in folder.parents if not any(place.is_relative_to(up) for place in shared)]


def private_folders(project: Path, paths: Collection[str]) -> dict[str, str]:
    """Those around any of `paths` that stay out even when named, each with its reason."""
    return {
        **dict.fromkeys(_own_folders(project), "oracle-tui's or pi's own data"),
        **dict.fromkeys(_bare_repositories(project, paths), GIT_DATA),
    }


def _has_manifest(folder: Path) -> bool:
    names = (path.name.lower() for path in folder.glob("*"))
    return any(name in _MANIFESTS or Path(name).suffix in _MANIFESTS for name in names)


def _catch_all_folders() -> set[Path]:
    """A stray `requirements.txt` does not make a project of the downloads."""
    import platformdirs

    places = (
        platformdirs.user_desktop_dir(),
        platformdirs.user_documents_dir(),
        platformdirs.user_downloads_dir(),
        tempfile.gettempdir(),
    )
    return {Path(place).resolve() for place in places}


def _own_folders(project: Path) -> Iterator[str]:
    for folder in (locations.state_dir(), locations.jobs_dir(), locations.agent_dir()):
        if folder.resolve().is_relative_to(project):
            yield str(folder.resolve().relative_to(project))


def _bare_repositories(project: Path, paths: Collection[str]) -> Iterator[str]:
    """Such as `backup.git` or `.git.old`. They hold every secret ever committed, compressed."""
    folders = (str(Path(path).parent) for path in paths if f"/{path}".endswith("/HEAD"))
    return (folder for folder in folders if (project / folder / "objects").is_dir())
