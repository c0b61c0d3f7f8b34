"""The upload ban, `features.oracle: false`: on any branch, in any worktree, and when mistyped."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from oracle_tui.config import Config
from oracle_tui.config_files import (
    load_config,
    project_config_path,
    read_json_object,
    user_config_path,
)
from oracle_tui.errors import OracleError
from oracle_tui.pack.git import Git, repository
from oracle_tui.pack.history import trunks
from oracle_tui.pack.project_folder import enclosing_folders
from oracle_tui.pack.scope import lineage

SPELLING = '{"features": {"oracle": false}}'

_CONFIG = str(project_config_path(Path()))
_SUBJECTS = ("oracle", "upload")
_ALLOWING = ("enable", "allow", "active")
_FORBIDDING = ("disable", "disallow", "forbid", "block", "deny", "never", "ban", "no", "off")
_FILLERS = ("feature", "default", "extension", "settings", "job", "tui", "pi", "use", "is")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")


def uploadable_config(project: Path) -> Config:
    """The project's config. Raises if uploads are forbidden in it, or in a folder around it."""
    user = user_config_path()
    config = load_config(project)
    if not load_config().features.oracle:
        raise _banned(project, f"remove features.oracle from {user}")
    _check_spelling(user)
    for folder in (project, *enclosing_folders(project)):
        _check_on_disk(project, folder)
        if (folder / ".git").exists():
            try:
                _check_repository(project, repository(folder))
            except OracleError as error:
                # A repository that git cannot read has no branches to ask, and is never packed.
                if error.code not in ("git_failed", "local_dependency_missing"):
                    raise
    return config


def banned_folders(
    project: Path, paths: Collection[str], repositories: dict[str, Git]
) -> Iterator[tuple[str, str]]:
    """The packages and submodules around `paths` that forbid uploads, each with the reason."""
    parents = {path.rpartition("/")[0] for path in paths}
    folders = {folder for parent in parents for folder in lineage(parent)}
    tops = [project, *(_other_worktrees(repositories[""]) if "" in repositories else [])]
    for top in tops:
        for folder in folders:
            if os.path.lexists(f"{top}/{folder}/.pi"):
                try:
                    _check_on_disk(project, top / folder)
                except OracleError as error:
                    is_ban = error.code == "oracle_disabled"
                    yield folder, f"its {_CONFIG} {'forbids uploads' if is_ban else 'is not valid'}"
    for prefix, git in repositories.items():
        try:
            refs = trunks(git, "--no-merged=HEAD")
        except OracleError:  # There is no commit yet.
            continue
        # What differs from HEAD is all that the disk may lack.
        pattern = f":(glob)**/{_CONFIG}"
        names = {
            name
            for ref in refs
            for name in git.fields("diff-tree", "-r", "--name-only", ref, "HEAD", "--", pattern)
            if prefix or name != _CONFIG
        }
        for _, name in _banning_branches(git, refs, names):
            yield (prefix + name).removesuffix(f"/{_CONFIG}"), f"its {_CONFIG} forbids uploads"


def _check_on_disk(project: Path, folder: Path) -> None:
    path = project_config_path(folder)
    if path.exists() and not load_config(folder).features.oracle:
        raise _banned(project, f"remove features.oracle from {path}")
    _check_spelling(path)


def _check_spelling(config: Path) -> None:
    """Refuse what is meant as a ban, in this config file or in one that is named almost like it."""
    documents = {config: read_json_object(config)}
    for path in (*config.parents[1].glob("*.[jJ]*"), *config.parents[1].glob("[eE]x*/*.[jJ]*")):
        is_json = re.search(r"\.json[c5]?(\.txt)?$", path.name, re.IGNORECASE)
        if is_json and _has_word(_words(path.name.partition(".")[0]), ("oracle", "settings")):
            with suppress(OracleError):
                documents.setdefault(path, read_json_object(path))
    for path, document in documents.items():
        if setting := _ban_in(document, is_ours="settings" not in path.name):
            raise OracleError(
                "oracle_disabled",
                f"{setting} in {path} looks like a mistyped upload ban, so nothing is uploaded.",
                f"To forbid uploads, write {SPELLING} in {config}. Otherwise remove it.",
            )


def _check_repository(project: Path, git: Git) -> None:
    inner = project.relative_to(git.folder)
    for top in _other_worktrees(git):
        for folder in (top / inner, *enclosing_folders(top / inner)):
            _check_on_disk(project, folder)
    refs = git.text("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split()
    names = {str(folder / _CONFIG) for folder in (inner, *inner.parents)}
    for ref, name in _banning_branches(git, refs, names):
        branch = ref.split("/", 2)[2]
        raise _banned(project, f"remove features.oracle from {name} on the branch {branch}")


def _other_worktrees(git: Git) -> list[Path]:
    dot_git = git.folder / ".git"
    if dot_git.is_dir() and not (dot_git / "worktrees").exists():
        return []
    lines = git.text("worktree", "list", "--porcelain").split("\n")
    tops = [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")]
    return [top for top in tops if top != git.folder]


def _banning_branches(
    git: Git, refs: Collection[str], names: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Each branch and config file that forbids uploads, unless this checkout has lifted the ban."""
    places = [(ref, name) for ref in refs for name in names if "\n" not in name]
    asked = "".join(f"{ref}:{name}\n" for ref, name in places)
    replies = git.text("cat-file", "--batch-check", stdin=asked).split("\n") if places else []
    blobs = {
        reply: place for place, reply in zip(places, replies, strict=True) if " blob " in reply
    }
    for reply, (ref, name) in blobs.items():
        try:
            is_ban = bool(_ban_in(json.loads(git.output("cat-file", "blob", reply.split()[0]))))
        except (ValueError, RecursionError):
            continue
        if is_ban and not _is_lifted(git, ref, name):
            yield ref, name


def _is_lifted(git: Git, ref: str, name: str) -> bool:
    """Whether this checkout once had the branch's version of the file, and has changed it since."""
    only = ("--", f":(literal){name}")
    written = git.text("log", "-1", "--format=%H", ref, *only)
    if not git.text("rev-parse", "--quiet", "--verify", "HEAD"):
        return False
    if git.text("merge-base", written, "HEAD") != written:
        return False
    changed = git.text("diff-tree", "-r", "--name-only", written, "HEAD", *only)
    return bool(changed or git.text("status", "--porcelain", *only))


def _ban_in(document: Any, *, is_ours: bool = True) -> str | None:
    """The first setting whose words say nothing but "no oracle", however they are arranged."""
    for keys, value in _settings(document, ()):
        words = _words(" ".join(keys))
        said = str(value).strip().lower()
        is_off, is_on = said in ("false", "0", "none"), said in ("true", "1", "yes")
        if not (is_off or is_on):
            words += _words(said)
        vocabulary = (*_SUBJECTS, *_ALLOWING, *_FORBIDDING, *_FILLERS)
        if not all(_has_word([word], vocabulary) for word in words):
            continue
        is_about_us = _has_word(words, _SUBJECTS) or (
            is_ours and _has_word(words, (*_ALLOWING, *_FORBIDDING, "feature"))
        )
        if is_about_us and value is not None and is_off != _has_word(words, _FORBIDDING):
            return f"`{'.'.join(keys)}: {json.dumps(value)}`"
    return None


def _settings(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _settings(item, (*keys, key))
    elif isinstance(value, list):
        for item in value:
            yield from _settings(item, keys)
    else:
        yield keys, value


def _words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def _has_word(words: list[str], meant: Collection[str]) -> bool:
    """Whether one of `words` is one of `meant`, give or take a slip or an ending."""
    return any(get_close_matches(word, meant, 1, cutoff=0.8) for word in words)


def _banned(project: Path, remedy: str) -> OracleError:
    return OracleError(
        "oracle_disabled",
        f"Oracle jobs are switched off for {project}, so it is never uploaded.",
        f"If that is no longer wanted, {remedy}.",
    )
