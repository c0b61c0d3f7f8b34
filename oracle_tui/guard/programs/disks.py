"""The tools of Linux and macOS that erase or repartition a disk."""

import re
from dataclasses import dataclass

from oracle_tui.guard.calls import Call, Catastrophe, Outcome, absolute
from oracle_tui.guard.markers import shown

_DEVICE = re.compile(r"/dev/(?!loop|null|zero|u?random|z?ram|shm/|fd/|std)")


@dataclass(frozen=True)
class DiskTool:
    """It erases if one argument matches `erases` and none matches `spares`.

    A tool that also works on image files is stopped only when it is given a device.
    """

    erases: str = ".*"
    spares: str = ""
    needs_device: bool = True

    def __call__(self, call: Call) -> list[Outcome]:
        def given(pattern: str) -> bool:
            return any(re.fullmatch(pattern, arg) for arg in call.args if arg)

        paths = [absolute(arg.rpartition("=")[2], call.cwd) for arg in call.args]
        operands = [arg for arg in call.args if not arg.startswith("-")]
        devices = [path for path in paths if _DEVICE.match(path)]
        has_target = devices or (operands and not self.needs_device)
        if has_target and given(self.erases) and not given(f"--help|--version|{self.spares}"):
            raise Catastrophe(f"erase the disk or volume {shown((devices or operands)[-1])}")
        return []


_PARTITIONER = DiskTool(
    spares=r"-\w*[ldsJFVx]\w*|--(list.*|dump|json|verify|show-.*|getsz|no-act)",
)

TOOLS = {
    **dict.fromkeys(("mkfs", "mkdosfs", "mkexfatfs", "mkntfs", "mkswap", "blkdiscard"), DiskTool()),
    **dict.fromkeys(("cfdisk", "cgdisk", "fdisk", "gdisk", "sfdisk"), _PARTITIONER),
    **dict.fromkeys(
        ("fallocate", "nwipe", "pvcreate", "pvremove", "scrub", "sg_format", "woeusb"), DiskTool()
    ),
    **dict.fromkeys(("lvremove", "vgremove"), DiskTool(spares="-t|--test", needs_device=False)),
    "asr": DiskTool("--?erase", needs_device=False),
    "badblocks": DiskTool(r"-\w*w\w*"),
    "bmaptool": DiskTool("copy"),
    "cryptsetup": DiskTool("luksFormat|luksErase|erase|reencrypt"),
    "diskutil": DiskTool(
        "(?i:erase(Disk|Volume)|(zero|random|partition)Disk|secureErase|reformat"
        "|delete(Container|Volume|VolumeGroup)|(split|merge)Partitions?)",
        needs_device=False,
    ),
    "fio": DiskTool("(--(rw|readwrite)=)?((rand)?(write|rw|trim)|readwrite)", "--readonly"),
    "gpt": DiskTool("create|destroy|remove", needs_device=False),
    "hdparm": DiskTool(
        "--(security-erase.*|trim-sector.*|write-sector|sanitize-(block|cry|over).*)"
    ),
    "mdadm": DiskTool("-C|--create|--zero-superblock"),
    "mke2fs": DiskTool(spares="-n"),
    "newfs": DiskTool(spares="-N", needs_device=False),
    "nvme": DiskTool("format|sanitize|write|write-zeroes|delete-ns"),
    "parted": DiskTool(r"(?s:(mklabel|mktable|mkpart|rm|resizepart)\b.*)"),
    "sgdisk": DiskTool(
        r"-[a-zA-Z]*[Zzodn].*|-l|--(zap.*|clear|delete.*|new.*|load-backup.*)", "-P"
    ),
    "ventoy": DiskTool("-[iI]"),
    "wipefs": DiskTool(r"-\w*[ao]\w*|--all|--offset.*", r"-\w*n\w*|--no-act"),
    "zfs": DiskTool("destroy", r".*@.*|-\w*n\w*", needs_device=False),
    "zpool": DiskTool("destroy|labelclear", needs_device=False),
}
