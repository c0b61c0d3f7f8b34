"""Files and folders that a build or an install can make again."""

BUILD_FOLDERS = frozenset(("build", "coverage", "dist", "htmlcov", "out", "temp", "tmp", ".tmp"))
SOURCE_FOLDERS = frozenset(("lib", "source", "sources", "src"))

# In .gitignore's syntax. They apply to untracked files only.
BULK = (
    *(f"/{name}/" for name in sorted(BUILD_FOLDERS)),
    *(".hg/", ".svn/", ".pi/", ".oracle-context/", ".cursor/", ".artifacts/", ".crabbox/"),
    *("node_modules/", ".next/", ".nuxt/", ".svelte-kit/", ".turbo/", ".parcel-cache/"),
    *(".pnpm-store/", "**/.yarn/cache/", "*.tsbuildinfo"),
    *(".venv/", "venv/", "__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/"),
    *(".tox/", ".nox/", ".hypothesis/", ".coverage", "*.pyc", "*.pyd", "*.pyo"),
    *("target/", ".cache/", ".gradle/", "DerivedData/", ".build/"),
    *(".terraform/", ".serverless/", ".aws-sam/", ".DS_Store", "Thumbs.db", ".scratchpad.md"),
)


def bulk_pattern(entry: str) -> str | None:
    """The pattern in `BULK` that names this file, or this folder if it ends in a slash."""
    name = entry[entry.rfind("/", 0, -1) + 1 :]
    with_parent = "/".join(entry.split("/")[-3:])
    extension = name.rpartition(".")[2]
    spellings = (name, f"/{entry}", f"**/{with_parent}", f"*.{extension}")
    return next((pattern for pattern in spellings if pattern in BULK), None)


def build_folder(path: str) -> str | None:
    """The outermost folder around `path` that may be pruned from a pack that is too large."""
    folders = path.split("/")[:-1]
    for depth, name in enumerate(folders, 1):
        if name in SOURCE_FOLDERS:
            break
        if name in BUILD_FOLDERS:
            return "/".join(folders[:depth])
    return None
