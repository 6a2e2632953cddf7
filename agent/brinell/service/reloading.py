"""Notices new settings and models, and tells what may change without a restart."""

from pathlib import Path

from brinell.errors import BrinellError
from brinell.service.settings import Settings

FIXED_KEYS = ("name", "state_dir", "mqtt", "http", "limits")


class FileWatch:
    def __init__(self, config: Path, settings: Settings) -> None:
        self._stamps: dict[Path, object] = {}
        self._changing = False
        self.include(config, settings)

    def include(self, config: Path, settings: Settings) -> None:
        """Watch these files too. Call it before reading them, so that no change is missed."""
        models = filter(None, map(settings.model_for, settings.sensors))
        self._stamps |= {path: _stamp(path) for path in (config, *models)}

    def has_settled_change(self) -> bool:
        """True once a file has changed and then stood still since the previous call."""
        stamps = {path: _stamp(path) for path in self._stamps}
        was_changing, self._changing = self._changing, stamps != self._stamps
        self._stamps = stamps
        return was_changing and not self._changing


def refuse_fixed_changes(old: Settings, new: Settings) -> None:
    if changed := [key for key in FIXED_KEYS if getattr(old, key) != getattr(new, key)]:
        raise BrinellError(f"a change to {', '.join(changed)} needs a restart")


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
