import json
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.programs import built, run


@dataclass
class Shell:
    """A user's shell: what has been typed stays in force, as do the mends that were pasted."""

    home: Path
    typed: str = ""
    program: str = shlex.quote(str(built("bin/foamscope")))

    def type(self, *lines):
        self.typed += "".join(f"{line}\n" for line in lines)

    def script(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return path

    def run(self, command):
        temporary = self.home / "tmp"
        temporary.mkdir(exist_ok=True)
        done = run(["bash", "-ec", self.typed + command], self.home, check=False,
                   env={"HOME": str(self.home), "TMPDIR": str(temporary)}, timeout_s=300)
        assert list(temporary.iterdir()) == []
        return done

    def checks_of(self, command):
        done = self.run(f"{command} --json")
        assert done.returncode in (0, 1), done.stderr
        found = json.loads(done.stdout)
        statuses = [check["status"] for check in found["checks"]]
        assert all(found[f"{kind}s"] == statuses.count(kind) for kind in ("problem", "note"))
        assert done.returncode == ("problem" in statuses)
        return {check["name"]: check for check in found["checks"]}

    def doctor(self, arguments, behind=""):
        """The checks, by name. The time limit is one that a busy machine does not reach."""
        limit = "" if "--timeout" in arguments else "--timeout 200"
        return self.checks_of(f"{behind} {self.program} doctor {arguments} {limit}")

    def check(self, name, status, flags="", behind=""):
        found = self.doctor(f"{name} {flags}", behind)[name]
        assert found["status"] == status, found
        return found

    def paste(self, check):
        assert check["mend"]["commands"], check
        self.type(*check["mend"]["commands"])

    def forget_openfoam(self):
        """MPI stays."""
        tools = self.home / "tools"
        tools.mkdir()
        (tools / "mpirun").symlink_to(shutil.which("mpirun"))
        self.type("unset ${!WM_@} ${!FOAM_@}", f"PATH={tools}:{built('bin')}:/usr/bin:/bin")


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


@pytest.fixture
def copied(shell):
    """An installation that may be damaged, and is the shell's."""
    prefix = shell.home / "my prefix"
    for folder in ("bin", "lib", "libexec"):
        shutil.copytree(built(folder), prefix / folder, ignore=shutil.ignore_patterns("*.a"))
    shell.program = "foamscope"
    shell.type(f"PATH='{prefix}/bin':$PATH LD_LIBRARY_PATH='{prefix}/lib':$LD_LIBRARY_PATH")
    return prefix
