"""The paths that must not be destroyed, as a tree of names."""

import os
import re
from dataclasses import dataclass, field

from oracle_tui.guard.calls import Harm
from oracle_tui.guard.markers import ALL_FILES

REMOVAL = frozenset({Harm.DELETE, Harm.MOVE, Harm.LOCK})
LOSS = REMOVAL | {Harm.OVERWRITE}
DAMAGE = LOSS | {Harm.PERMISSIONS}

# A folder ends in a slash. `*` stands for all of its files at once, and `**` for any one of them.
SYSTEM = """
    /* /Applications/* /Library/* /System/** /Volumes/* /bin/* /boot/** /dev/* /etc/* /lib/*
    /lib32/* /lib64/* /media/* /mnt/* /nix/ /nix/store/* /private/*
    /proc/* /run/* /sbin/* /snap/* /srv/* /sys/* /usr/* /usr/bin/* /usr/include/* /usr/lib/*
    /usr/lib64/* /usr/libexec/* /usr/sbin/* /usr/share/* /var/* /var/db/* /var/lib/*
    /etc/apt/* /etc/pam.d/* /etc/ssh/* /etc/ssl/* /etc/systemd/* /lib/modules/* /lib/systemd/*
    /usr/lib/modules/* /usr/lib/systemd/* /var/lib/dpkg/* /var/lib/rpm/*
    /lib/aarch64-linux-gnu/* /lib/x86_64-linux-gnu/* /lib/x86_64-linux-gnu/libc.so.6
    /usr/lib/aarch64-linux-gnu/* /usr/lib/x86_64-linux-gnu/* /usr/lib/x86_64-linux-gnu/libc.so.6
    /bin/bash /bin/sh /usr/bin/bash /usr/bin/env /usr/bin/sh /usr/bin/sudo /sbin/init
    /etc/fstab /etc/group /etc/nsswitch.conf /etc/passwd /etc/shadow /etc/sudoers
    /usr/lib/libc.so /proc/sysrq-trigger /mnt/c/* /mnt/c/Windows/**
"""
# Things are added to these, but nothing directly in them is deleted by hand.
PACKAGED = "/bin /lib /lib64 /sbin /usr/bin /usr/lib /usr/sbin"
# People take ownership of the first kind, and empty the second, as a matter of course.
INSTALLED = "/opt/* /opt/homebrew/* /usr/local/* /usr/local/bin/* /usr/local/lib/*"
SHARED = "/tmp/ /var/log/ /var/tmp/"
PERSONAL = """
    .config/* .gnupg/* .local/* .local/share/* .ssh/* Desktop/* Documents/* Library/* Movies/*
    Music/* Pictures/* Videos/*
"""
PASSWORDS = """
    .local/share/keyrings/** .local/share/kwalletd/** .password-store/* Library/Keychains/*
    Library/Keychains/login.keychain Library/Keychains/login.keychain-db
"""
HISTORY = f"""
    * HEAD packed-refs modules/* objects/** objects/pack/{ALL_FILES}.pack
    refs/* refs/heads/** refs/tags/*
"""
APPROVED_MEMORY = "project memory, which changes only through oo_memory_apply, with approval"
LEDGERS = ("discoveries.md", "PROJECT.backup.md", "PROJECT.changes.md")

_LIBRARY = re.compile(r"\.(photos|photo|ap|music|imovie|tv)library$|\.lrlibrary$", re.IGNORECASE)
# Where macOS puts every vendor's folder, and where the vendors put theirs, as "OneDrive - Firm".
_SYNCED = re.compile(
    r"Library/(CloudStorage|Mobile Documents)(/[^/]+(/(My Drive|Desktop|Documents))?)?"
    r"|(Dropbox|(One|Google|iCloud|pCloud|Proton|Synology|My) ?Drive|(Next|own)cloud|Box|MEGA)"
    r"( [-(][^/]*)?",
    re.IGNORECASE,
)
_SYNC_MARKS = (".dropbox", ".stfolder", ".tmp.drivedownload")
# A disk that is not there now, or is on another machine, is known by its place.
_MOUNT_POINT = re.compile(r"/(Volumes|mnt|(run/)?media(/[^/]+)?)/[^/]+")


@dataclass
class Protected:
    """A file or folder. `harms` are blocked on it; `others` covers names not in `children`."""

    name: str = ""
    what: str = ""
    harms: frozenset[Harm] = frozenset()
    is_folder: bool = True
    children: dict[str, "Protected"] = field(default_factory=dict)
    others: "Protected | None" = None

    def at(self, path: str) -> "Protected":
        """The node at `path` below this one, made if need be. Letter case does not count."""
        place = self
        for name in filter(None, path.split("/")):
            place = place.children.setdefault(name.lower(), Protected(name))
        return place

    def protect(self, paths: str, what: str, harms: frozenset[Harm]) -> None:
        for path in paths.split():
            place = self.at(path.rstrip("*"))
            place.what, place.harms = what, harms
            place.is_folder = path.endswith(("/", "*"))
            if path.endswith("*"):
                place.children[ALL_FILES] = Protected(ALL_FILES, what, harms, is_folder=False)
            if path.endswith("**"):
                place.others = Protected("", what, harms, is_folder=False)
                place.others.others = place.others


def system() -> Protected:
    root = Protected()
    root.protect(SYSTEM, "part of the system", DAMAGE)
    root.protect(INSTALLED, "installed software", LOSS)
    root.protect(SHARED, "part of the system", REMOVAL)
    root.protect("/dev/null", "part of the system", REMOVAL)
    for folder in PACKAGED.split():
        root.at(folder).others = Protected(
            what="part of the system", harms=frozenset({Harm.DELETE}), is_folder=False
        )
    root.what = root.children[ALL_FILES].what = "the whole file system"
    for homes in ("/home", "/Users", "/mnt/c/Users"):
        root.protect(f"{homes}/", "every home folder", DAMAGE)
        root.at(homes).others = add_home(root.at(f"{homes}/{ALL_FILES}"))
    add_home(root.at("/root"))
    return root


def add_home(place: Protected) -> Protected:
    place.protect("*", "a home folder", DAMAGE)
    place.children[ALL_FILES].what = "the files of a home folder"
    place.protect(PERSONAL, "personal files", LOSS - {Harm.LOCK})
    place.protect(PASSWORDS, "saved passwords", LOSS - {Harm.LOCK})
    return place


def collection_at(path: str, in_home: str) -> Protected | None:
    """The whole disk, synced folder or library that `path` is, if it is one.

    `in_home` is the same path from the home folder that holds it, or else empty.
    """
    place, harms = Protected(), LOSS - {Harm.LOCK}
    if _LIBRARY.search(path):
        place.protect("**", "a photo or music library", harms)
    elif _SYNCED.fullmatch(in_home) or any(os.path.lexists(f"{path}/{m}") for m in _SYNC_MARKS):
        place.protect("*", "a folder that is synced to the cloud", harms)
    elif os.path.ismount(path) or (_MOUNT_POINT.fullmatch(path) and not os.path.lexists(path)):
        place.protect("*", "a whole mounted disk", harms)
    return place if place.harms else None


def history() -> Protected:
    git = Protected(".git")
    git.protect(HISTORY, "git history", LOSS)
    git.at("objects/pack").others = git.at("objects").others
    return git


def memory() -> Protected:
    workbench = Protected(".ouroboros")
    workbench.protect("memory/**", "project memory", REMOVAL)
    workbench.at("memory").protect(" ".join(LEDGERS), "project memory", LOSS)
    workbench.protect("memory/PROJECT.md", APPROVED_MEMORY, LOSS | {Harm.EDIT})
    return workbench
