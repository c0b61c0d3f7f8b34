"""Our folder among pi's extensions. Its index.js runs this module to bring it up to date."""

import sys
from pathlib import Path

import msgspec

from oracle_tui import locations
from oracle_tui.config_files import project_config_path, state_config_path, user_config_path
from oracle_tui.files import private_dir, write_atomically
from oracle_tui.pi.manifest import BRIDGE, GUARDED_TOOLS, BridgeManifest
from oracle_tui.project import find_project
from oracle_tui.tools import registry
from oracle_tui.tools.declare import Command, Tool

SOURCE_CODE = ("pi/bridge/*.js", "pi/manifest.py", "tools/*.py")


def write_extension(manifest_path: Path, project: Path | None = None) -> None:
    """Write the manifest of one project, or the shared one, and the scripts that read it."""
    folder = private_dir(manifest_path.parent)
    manifest = _manifest(project)
    for script in BRIDGE.glob("*.js"):
        write_atomically(folder / script.name, script.read_bytes())
    # Last, since index.js takes a fresh manifest to mean that the scripts are fresh too.
    write_atomically(manifest_path, msgspec.json.encode(manifest))


def _manifest(project: Path | None) -> BridgeManifest:
    settings = [user_config_path(), state_config_path()]
    settings += [project_config_path(project)] if project else []
    code = [path for pattern in SOURCE_CODE for path in locations.PACKAGE.glob(pattern)]
    sources = {str(path): _stamp(path) for path in settings + code}
    features = registry.features_on(project)
    return BridgeManifest(
        tools=[tool.pi_spec for tool in registry.declared(Tool, features).values() if tool.in_pi],
        commands=[command.spec for command in registry.declared(Command, features).values()],
        resources=registry.resources(features),
        guarded=GUARDED_TOOLS if "guard" in features else (),
        sources=sources,
        refresh=(*locations.PYTHON, "oracle_tui.host.extension"),
    )


def _stamp(path: Path) -> str:
    return str(path.stat().st_mtime_ns) if path.exists() else ""


if __name__ == "__main__":
    target, *folders = map(Path, sys.argv[1:])
    write_extension(target, find_project(folders[0]) if folders else None)
