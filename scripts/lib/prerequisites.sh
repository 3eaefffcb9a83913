# shellcheck shell=bash
# shellcheck disable=SC2154  # stack.sh sets root
# What a build for the user's own OpenFOAM needs, and which of that this machine lacks.

private_libraries=$root/.deps/libraries

# A library has pkg-config's name. A dash: none, or none that works from a private prefix.
# fmt and CLI11 are held at the tested versions, since they change their interfaces.
#  name          needed file     Debian                     conda-forge
prerequisites='
cmake>=3.21      yes    -        cmake                      cmake
make             yes    -        ninja-build                ninja
pkg-config       yes    -        pkgconf                    pkg-config
libzstd          yes    libzstd  libzstd-dev                zstd
libxxhash        yes    -        libxxhash-dev              xxhash
CLI11            yes    -        libcli11-dev               cli11=2.3
fmt>=9           yes    libfmt   libfmt-dev                 fmt=9.1
nlohmann_json    yes    -        nlohmann-json3-dev         nlohmann_json
expat            yes    libexpat libexpat1-dev              expat
zlib             yes    libz     zlib1g-dev                 zlib
hwloc>=2.1       yes    libhwloc libhwloc-dev               libhwloc
libdw            no     libdw    libdw-dev                  elfutils
papi             no     libpapi  -                          papi
Chart.js         no     -        libjs-chart.js             -'

# lookup COLUMN NAME...
lookup() {
    awk -v column="$1" -v names=" ${*:2} " 'NF && index(names, " " $1 " ") && $column != "-" { print $column }' \
        <<<"$prerequisites"
}

is_present() {
    case $1 in
    cmake*)
        command -v cmake >/dev/null &&
            printf '%s\n' "${1#*=}" "$(cmake --version | awk '{ print $3; exit }')" | sort -CV
        ;;
    make) command -v ninja || command -v make ;;
    pkg-config) command -v pkg-config ;;
    Chart.js) [[ -f /usr/share/javascript/chart.js/chart.min.js ]] ;;
    *) pkg-config --exists "${1/>=/ >= }" ;;
    esac >/dev/null 2>&1
}

# missing_prerequisites needed|all
missing_prerequisites() {
    local name needed
    while read -r name needed _; do
        [[ -z $name || ($needed == no && $1 == needed) ]] || is_present "$name" || echo "$name"
    done <<<"$prerequisites"
}

# Those that wmake would call, unless CC and CXX name others.
use_compilers_of_openfoam() {
    local pair variable compiler
    for pair in CC:c CXX:cxx; do
        variable=${pair%:*}
        [[ -z ${!variable:-} ]] || continue
        read -r compiler _ < <(wmake "-show-${pair#*:}" 2>/dev/null) || continue
        if command -v -- "$compiler" >/dev/null; then
            export "$variable=$compiler"
        fi
    done
}

has_cxx20_compiler() {
    local compiler
    read -ra compiler <<<"${CXX:-c++}"
    "${compiler[@]}" -std=c++20 -E -x c++ - >/dev/null 2>&1 <<<'#include <source_location>'
}

use_private_libraries() {
    local folder
    [[ -d $private_libraries ]] || return 0
    export PATH=$private_libraries/bin:$PATH
    for folder in "$private_libraries"/{share,lib,lib/*-linux-gnu*}/pkgconfig; do
        [[ ! -d $folder ]] || export PKG_CONFIG_PATH=$folder${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    done
    # Debian's programs have no RPATH.
    for folder in "$private_libraries"/lib/*-linux-gnu*; do
        [[ ! -d $folder ]] || export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folder
    done
}
