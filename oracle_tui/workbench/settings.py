"""`.ouroboros/config.json`: search keys and the vision model. It never names a URL or a program."""

import json
import os
from contextlib import suppress

from oracle_tui.config_files import fold_key, read_json_object
from oracle_tui.errors import OracleError
from oracle_tui.workbench.folder import CONFIG, Workbench, display_path

VISION_MODEL = "visionModel"
KEY_VARIABLES = {"exaApiKey": "EXA_API_KEY", "tavilyApiKey": "TAVILY_API_KEY"}
NAMES = (VISION_MODEL, *KEY_VARIABLES)
INVALID = "workbench_config_invalid"


class Settings:
    def __init__(self, bench: Workbench) -> None:
        self.values: dict[str, str] = {}
        self.ignored: list[str] = []
        names = {fold_key(name): name for name in NAMES}
        for key, value in read_json_object(bench.path(CONFIG), INVALID).items():
            if not (name := names.get(fold_key(key))):
                self.ignored.append(key)
            elif not isinstance(value, str | None):
                raise OracleError(
                    INVALID, f"{key} in {display_path(CONFIG)} is not text.", "Quote it."
                )
            elif value and value.strip().strip(".…"):  # Dots are a placeholder left in.
                self.values[name] = value.strip()

    @property
    def vision_model(self) -> str | None:
        return self.values.get(VISION_MODEL)

    def key(self, name: str) -> str:
        """An API key, from the file or else the environment."""
        return self.values.get(name) or os.environ.get(KEY_VARIABLES[name], "").strip()

    def redacted(self) -> dict[str, str | None]:
        """Each setting for display: of a key, only where it comes from."""
        shown = {VISION_MODEL: self.vision_model}
        for name, variable in KEY_VARIABLES.items():
            source = CONFIG if name in self.values else f"${variable}"
            shown[name] = f"[redacted, from {source}]" if self.key(name) else None
        return shown


def create_settings(bench: Workbench) -> bool:
    """Write an empty config unless there is one. True if it is new."""
    with bench.writing():
        is_new = not bench.path(CONFIG).exists()
        if is_new:
            blank = json.dumps(dict.fromkeys(NAMES, ""), indent=2)
            bench.write(CONFIG, f"{blank}\n", new_mode=0o600)
    return is_new


def load_settings(bench: Workbench) -> Settings:
    """A config that was made by hand becomes private and git-ignored as soon as it is seen."""
    if (path := bench.path(CONFIG)).is_file():
        with suppress(OSError, OracleError), bench.writing():  # The checkout may be read-only.
            path.chmod(0o600)
    return Settings(bench)
