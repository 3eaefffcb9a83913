"""The kernels that scripts/setup has unpacked, and the module built for each."""

import filecmp
import os
import shutil
from pathlib import Path

from harness.programs import ROOT, run

SERIES = ("6.1", "6.12")


def unpacked(name: str) -> Path:
    """The folder of a series, or of the "tools"."""
    folder = ROOT / ".deps/kernels" / name
    if not folder.is_dir():
        raise RuntimeError(f"{folder} is missing; run scripts/setup kmod")
    return folder.resolve()


def copy_sources(folder: Path) -> list[Path]:
    """Leaves unchanged files alone, so that make does too."""
    folder.mkdir(parents=True, exist_ok=True)
    sources = [path for pattern in ("*.[ch]", "Kbuild", "Makefile")
               for path in (ROOT / "kmod").glob(pattern) if path.name != "foamscope.mod.c"]
    copies = [folder / source.name for source in sources]
    for source, copy in zip(sources, copies):
        if not copy.exists() or not filecmp.cmp(source, copy, shallow=False):
            shutil.copyfile(source, copy)
    return copies


def build_module(series: str) -> Path:
    """Builds foamscope.ko with warnings as errors, unless it is up to date."""
    # In a copy, since Kbuild writes beside the sources.
    folder = ROOT / "build/kmod" / series
    module, headers = folder / "foamscope.ko", unpacked(series) / "headers"
    newest = max(path.stat().st_mtime for path in [*copy_sources(folder), headers / "Makefile"])
    if not module.exists() or module.stat().st_mtime < newest:
        module.unlink(missing_ok=True)
        run(["make", f"-j{os.cpu_count()}", f"KDIR={headers}", "W=1", "KCFLAGS=-Werror"], folder)
    return module
