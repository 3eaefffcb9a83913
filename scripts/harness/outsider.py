"""An ordinary user who has OpenFOAM sourced, and for whom the checkout and its builds don't exist.

Each command gets a mount namespace of its own.
"""

import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Optional, Sequence

from harness.programs import ROOT, built, run

NOBODY = 65534
OPENFOAM = Path(os.environ["WM_PROJECT_DIR"])


def _barrier(path: Path) -> Optional[Path]:
    """The outermost folder on the way that is the checkout, or closed to other users."""
    return next((folder for folder in [*reversed(path.parents), path]
                 if folder == ROOT or (folder.exists() and not folder.stat().st_mode & 1)), None)


def _environment() -> dict[str, str]:
    """This one, without what scripts/with-env has added for foamscope."""
    ours = ("FOAMSCOPE_", "CCACHE_", "OMPI_ALLOW_", "XDG_", "FOAM_MODULE_", "PV_PLUGIN_PATH",
            "CPLUS_INCLUDE_PATH", "WM_PROJECT_SITE", "TMPDIR")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    for name in ("PATH", "LD_LIBRARY_PATH"):
        folders = kept.get(name, "").split(":")
        kept[name] = ":".join(folder for folder in folders if Path(folder).parent != built("."))
    return kept


@dataclass(frozen=True)
class Outsider:
    home: Path

    def give(self, path: Path) -> Path:
        if os.geteuid() == 0:
            run(["chown", "-hR", f"{NOBODY}:{NOBODY}", path], self.home)
        return path

    def run(
        self,
        script: str,
        cwd: Optional[Path] = None,
        env: Optional[Mapping[str, object]] = None,
        checkout: Optional[Path] = None,
        shown: Sequence[Path] = (),
        as_root: str = "",
        check: bool = True,
    ) -> "subprocess.CompletedProcess[str]":
        """Runs bash. `checkout` takes the place of the real one, so that ccache knows its files.

        OpenFOAM and what is `shown` stay where they are. `as_root` is run first, for more mounts.
        """
        def command(*words: object) -> str:
            return shlex.join(map(str, words))

        kept = [OPENFOAM, *shown]
        lines = [f"exec {10 + index}<{command(path)}" for index, path in enumerate(kept)]
        barriers = {_barrier(path) for path in [ROOT, *kept]} - {None}
        lines += [command("mount", "-t", "tmpfs", "-o", "mode=755", "none", barrier)
                  for barrier in barriers]
        if checkout:
            lines += [command("mkdir", "-p", ROOT), command("mount", "--bind", checkout, ROOT)]
        for index, path in enumerate(kept):
            if checkout and ROOT in path.parents:
                place = checkout / path.relative_to(ROOT)
                place.mkdir(parents=True, exist_ok=True)
                self.give(checkout / path.relative_to(ROOT).parts[0])
            lines += [command("mkdir", "-p", path),
                      command("mount", "-c", "--bind", f"/proc/self/fd/{10 + index}", path),
                      f"exec {10 + index}<&-"]

        if os.geteuid() == 0:
            enter = ["unshare", "--mount"]
            leave = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        else:
            enter = ["unshare", "--mount", "--map-root-user"]
            leave = ["unshare", f"--map-user={os.geteuid()}", f"--map-group={os.getegid()}"]
        variables = {**_environment(), "HOME": self.home, "USER": "someone", **(env or {})}
        lines += [as_root, command("cd", cwd or self.home), command(
            "exec", *leave, "env", "-i", *(f"{name}={value}" for name, value in variables.items()),
            "bash", "-euc", script)]
        # In a file, so that a failure's message does not print the environment.
        (steps := self.home.parent / "steps.sh").touch(0o600)
        steps.write_text("\n".join(lines))
        # A build may find nothing in ccache.
        return run([*enter, "bash", "-e", steps], self.home, check,
                   timeout_s=3000 if checkout else 120)
