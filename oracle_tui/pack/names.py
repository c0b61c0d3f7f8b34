"""What a path's name alone says: a secret, or bulk that a build can make again."""

import re

README = ".oracle/README.md"
DIFF = ".oracle/changes.diff"
RIDE_ALONG = (".ouroboros/goal.md", ".ouroboros/work.md")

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

_SECRET_FOLDERS = frozenset(
    ("secrets", ".secrets", ".auth", ".ssh", ".gnupg", ".aws", ".azure", ".kube")
)
_SECRET_NAMES = frozenset(
    (
        *(".envrc", ".flaskenv", ".dev.vars", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass"),
        *(".git-credentials", ".htpasswd", ".my.cnf", ".s3cfg", ".boto", ".dockercfg", ".secrets"),
        *(".vault-token", ".terraformrc", "kubeconfig", "credentials.json", "credentials.toml"),
        ".renviron",
    )
)
_SECRET_FAMILIES = re.compile(
    r"""(?: \.env[._-] | \.envrc\. ) .* | .*\.env\.local
    | \.?secrets (?:\.\w+)? \.(?:json|toml|ya?ml)
    | id_(?:dsa|ecdsa|ed25519|rsa) (?:[_-][\w-]+)?
    | \.\w+_history
    | (?:.*[._-])? cookies (?:[ ._-][^.]*)? \.(?:json|txt) | storage[_-]?state\.json
    | .*\.tfstate\..*
    """,
    re.VERBOSE,
)
_SECRET_ENDINGS = (
    *(".env", ".key", ".pem", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx"),
    *(".db", ".sqlite", ".sqlite3", ".db-wal", ".sqlite-wal", ".sqlite3-wal", ".tfstate"),
    *(".har", ".keytab", ".ovpn", "/.cargo/credentials", "/gh/hosts.yml"),
    *("/.ouroboros/config.json", "/.docker/config.json", "/.pi/agent/auth.json"),
)
_TEMPLATE_ENDINGS = (".dist", ".example", ".sample", ".template")
_BACKUP_ENDING = re.compile(r"(?:~|\.(?:bak|backup|old|orig|save|sw[op]))$")


def is_secret(path: str) -> bool:
    """Whether this file, or a backup of it, is known by its name to hold secrets."""
    path = _BACKUP_ENDING.sub("", f"/{path.lower()}")
    *folders, name = path.split("/")
    return (
        name in _SECRET_NAMES
        or path.endswith(_SECRET_ENDINGS)
        or bool(_SECRET_FAMILIES.fullmatch(name) and not name.endswith(_TEMPLATE_ENDINGS))
        or not _SECRET_FOLDERS.isdisjoint(folders)
    )


def bulk_pattern(entry: str) -> str | None:
    """The pattern in `BULK` that names this file, or this folder if it ends in a slash."""
    name = entry[entry.rfind("/", 0, -1) + 1 :]
    last_two = "/".join(entry.split("/")[-3:])
    spellings = (name, f"/{entry}", f"**/{last_two}", f"*.{name.rpartition('.')[2]}")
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
