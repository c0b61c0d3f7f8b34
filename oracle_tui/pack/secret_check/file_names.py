"""Files that are known by their names to hold secrets."""

import re

from oracle_tui.pack.file_kinds import is_code

_SECRET_FOLDERS = frozenset((".auth", ".ssh", ".gnupg", ".aws", ".azure", ".kube"))
_SECRETS_OR_THEIR_CODE = frozenset(("secrets", ".secrets"))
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
_BACKUP_ENDING = re.compile(r"(?:~|[._-](?:bak|backup|old|orig|save)[\d._-]*|\.sw[op])$")
_COPY_MARK = re.compile(r"(?: (?:- )?copy| \d+| ?\([^()/]*\))(?=[^/]*$)")
"""What file managers, browsers and sync services add to the name of a second file."""


def is_secret(path: str) -> bool:
    """Whether this file, or a copy of it, is known by its name to hold secrets."""
    path = _BACKUP_ENDING.sub("", _COPY_MARK.sub("", f"/{path.lower()}"))
    *folders, name = path.split("/")
    return (
        name in _SECRET_NAMES
        or path.endswith(_SECRET_ENDINGS)
        or bool(_SECRET_FAMILIES.fullmatch(name) and not name.endswith(_TEMPLATE_ENDINGS))
        or not _SECRET_FOLDERS.isdisjoint(folders)
        or not (_SECRETS_OR_THEIR_CODE.isdisjoint(folders) or is_code(name))
    )
