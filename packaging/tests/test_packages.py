"""The packages of this build, with the build hidden."""

import os
import re
import shlex
import shutil

import pytest

from harness.cases import MONITOR
from harness.programs import built, run


@pytest.fixture(scope="module")
def packages(outside):
    folder = outside / "packages"
    run(["cpack", "-B", folder], built("."), timeout_s=900,
        env={"DEBFULLNAME": "A Tester", "DEBEMAIL": "tester@example.org"})
    return folder


def field(package, name):
    return run(["dpkg-deb", "--field", package, name], package.parent).stdout.strip()


def test_the_tarball_works_wherever_it_is_unpacked(packages, new_user, check_case, check_parts):
    user = new_user("tarball")
    tarball, = packages.glob("*.tar.gz")
    user.run(f"tar -xf {tarball}; mv foamscope-* 'my tools'")
    prelude = 'source "$HOME/my tools/share/foamscope/bashrc"'
    check_case(user, MONITOR, prelude)
    check_parts(user, prelude)
    assert user.run(f"{prelude}; man -w foamscope").stdout.startswith(f"{user.home}/my tools/")


def test_the_deb_installs_and_needs_no_search_path(packages, outside, new_user, check_case):
    package, = packages.glob("foamscope_*.deb")
    root = outside / "system"
    (root / "var/lib/dpkg").mkdir(parents=True)
    shutil.copy("/var/lib/dpkg/status", root / "var/lib/dpkg")
    # The package's script must not renew this machine's cache of libraries.
    (root / "ldconfig").symlink_to(shutil.which("true"))
    run(["dpkg", f"--root={root}", "--log=/dev/null", "--force-not-root,bad-path,script-chrootless",
         "--no-triggers", "--install", package], outside,
        env={"PATH": f"{root}:{os.environ['PATH']}"})
    assert sorted(path.name for path in (root / "usr").iterdir()) == [
        "bin", "include", "lib", "libexec", "share"]
    overlay = f"mount -t overlay none -o lowerdir={shlex.quote(str(root))}/usr:/usr /usr"
    user = new_user("deb")
    prelude = 'was=$PATH; source /usr/share/foamscope/bashrc; test "$PATH" = "$was"'
    check_case(user, "#includeFunc foamScope", prelude, as_root=overlay)
    page = user.run("man -w foamscope", as_root=overlay).stdout
    assert page == "/usr/share/man/man1/foamscope.1.gz\n"


def test_the_deb_depends_on_the_owners_of_what_it_links(packages):
    package, = packages.glob("foamscope_*.deb")
    named = {entry.split()[0] for entry in field(package, "Depends").split(", ")}
    binaries = [built("bin/foamscope"), built("lib/libfoamscope-preload.so")]
    entries = run(["readelf", "-d", *binaries], packages).stdout
    needed = set(re.findall(r"NEEDED.*\[(.*)\]", entries))
    listing = run(["dpkg-query", "--listfiles", *named], packages).stdout
    assert len(needed) > 5 and needed <= {os.path.basename(line) for line in listing.splitlines()}
    assert "paraview" not in named and field(package, "Recommends").startswith("libpapi")
    assert field(package, "Maintainer") == "A Tester <tester@example.org>"
    has_plugin = built("lib/paraview/FoamScope").exists()
    assert len(list(packages.glob("foamscope-paraview_*.deb"))) == has_plugin
