"""Real git repositories for tests."""

import subprocess

IDENTITY = ("-c", "user.name=Test", "-c", "user.email=test@example.com")


def git(repo, *arguments):
    command = ["git", *IDENTITY, "-C", repo, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def make_repo(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    write_files(folder, files)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Start")
    return folder.resolve()
