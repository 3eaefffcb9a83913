# shellcheck shell=bash
# The Debian packages behind each purpose, and their installation.

packages_for() {
    case $1 in
    analyzer)
        echo g++ cmake ninja-build pkg-config libzstd-dev libxxhash-dev libcli11-dev libfmt-dev \
            nlohmann-json3-dev libopen-trace-format2-dev libjs-chart.js libscotch-dev libexpat1-dev \
            zlib1g-dev
        ;;
    build) echo "$(packages_for analyzer)" libhwloc-dev libpapi-dev libdw-dev ;;
    openmpi) echo libopenmpi-dev openmpi-bin ;;
    paraview)
        echo paraview paraview-dev python3-paraview qtbase5-dev libqt5opengl5-dev libgl1-mesa-dri \
            xvfb xauth
        ;;
    test)
        echo libgtest-dev libgmock-dev librapidcheck-dev gfortran m4 time ccache otf2-tools \
            clang libclang-rt-dev python3-pytest python3-zstandard python3-xxhash util-linux mount \
            iproute2 cmark-gfm chromium chromium-driver python3-selenium python3-pyqt5 python3-pil \
            scotch git dpkg-dev file man-db zsh "$(packages_for build)" \
            "$(packages_for paraview)" "$(packages_for kmod)"
        ;;
    kmod) echo make gcc-12 libelf1 xz-utils zstd sparse qemu-system-x86 cpio kmod ;;
    # From version 21 on, clang-tidy leaves the system's headers out, and so takes a third of the time.
    lint) echo git clang-format 'clang-tidy-22|clang-tidy' shellcheck flake8 mypy eslint ;;
    benchmark) echo python3 python3-matplotlib eztrace libeztrace-dev valgrind libsimgrid-dev ;;
    *) die "nothing is known about setting up '$1'; choose analyzer, build, paraview, test, kmod, lint or benchmark" ;;
    esac
}

# "A|B" means A, or B where there is no A.
first_available() {
    if apt-cache show "${1%|*}" >/dev/null 2>&1; then echo "${1%|*}"; else echo "${1#*|}"; fi
}

# Once in a run, and only where that is possible.
update_package_lists() {
    [[ -z ${lists_are_fresh:-} ]] || return 0
    if ((EUID == 0)); then
        apt-get update -qq >&2
    elif command -v sudo >/dev/null; then
        sudo apt-get update -qq >&2
    fi
    lists_are_fresh=yes
}

install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        say "No apt-get here. Carrying on in the hope that you have the equivalents of: $*"
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "${package%|*}" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null ||
            die "these packages are missing; ask an administrator for: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "Installing system packages: ${missing[*]}"
    update_package_lists
    for package in "${!missing[@]}"; do
        [[ ${missing[package]} != *"|"* ]] || missing[package]=$(first_available "${missing[package]}")
    done
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -q --no-install-recommends --no-remove "${missing[@]}" >&2 ||
        die "apt-get could not install the packages; its message above says why"
}
