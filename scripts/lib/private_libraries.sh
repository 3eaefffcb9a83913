# shellcheck shell=bash
# shellcheck disable=SC2154  # prerequisites.sh sets private_libraries and prerequisites, stack.sh build_dir
# Fetches missing prerequisites into .deps/libraries, without root. Their shared libraries are
# gathered in its folder runtime, which is installed with foamscope.

# With all of the system's sources, so that the versions go with what is installed.
system_apt() { private_apt -o Dir::Etc::SourceList=sources.list -o Dir::Etc::SourceParts=sources.list.d "$@"; }

download_with_apt() {
    local more
    mkdir -p lists/partial cache
    system_apt update || return
    mapfile -t more < <(system_apt --simulate --no-install-recommends install "$@" | awk '$1 == "Inst" { print $2 }')
    system_apt download "$@" "${more[@]}" || return
    # A development package links to the files of its own version, even if the system has them too.
    mapfile -t more < <(for package in *.deb; do dpkg-deb -f "$package" Depends; done |
        tr , '\n' | awk '$2 == "(=" && $1 !~ /^libc6/ { print $1 }' | sort -u)
    ((${#more[@]} == 0)) || system_apt download "${more[@]}"
}

# point_pc_files_here OLD_PREFIX: pkg-config splits a path at a bare space, and insists on what only
# static linking needs.
point_pc_files_here() {
    local file text
    while IFS= read -r -d '' file; do
        text=$(sed '/^Requires\.private/d' "$file")
        rm "$file"
        printf '%s\n' "${text//"=$1"/"=${private_libraries// /\\ }"}" >"$file"
    done < <(find "$private_libraries" -name '*.pc' -type f -print0)
}

# Makes packages that were meant for / and /usr work in the prefix.
relocate_debian_packages() {
    local folder link
    mv -T root/usr "$private_libraries"
    [[ ! -d root/lib ]] || cp -a root/lib "$private_libraries"
    for folder in "$private_libraries"/include/*-linux-gnu*; do
        [[ ! -d $folder ]] || cp -a "$folder/." "$private_libraries/include"
    done
    while IFS= read -r -d '' link; do
        ln -sf "$(basename "$(readlink "$link")")" "$link"
    done < <(find "$private_libraries" -name '*.so' -lname '*/*' -print0)
    point_pc_files_here /usr
}

fetch_with_apt() (
    local package
    command -v apt-get >/dev/null && mkdir -p "$private_libraries.download" && cd "$private_libraries.download" || exit
    trap 'rm -rf "$private_libraries.download"' EXIT
    say "Unpacking the system's packages into $private_libraries: $*"
    download_with_apt "$@" || exit
    for package in *.deb; do
        dpkg-deb -x "$package" root || exit
    done
    relocate_debian_packages
)

fetch_with_conda() {
    local tool
    tool=$(find_conda_tool) || return
    say "Installing from conda-forge into $private_libraries: $*"
    "$tool" create -q -y -p "$private_libraries" --override-channels -c conda-forge "$@" || return
    # The script around it looks into an activated environment, and fails on a space.
    tool=$private_libraries/bin/pkg-config
    [[ ! -f $tool.bin ]] || ln -sf pkg-config.bin "$tool"
    point_pc_files_here "$private_libraries"
}

# The C++ runtime stays the compiler's, which a solver has loaded already.
gather_runtime_libraries() (
    local name library needed runtime=$private_libraries/runtime
    mkdir -p "$runtime"
    while read -r _ _ name _; do
        for library in "$private_libraries"/lib/{,*-linux-gnu*/}"$name.so"; do
            [[ -f $library ]] || continue
            needed=$(readelf -d "$library" | sed -n 's/.*(SONAME).*\[\(.*\)\]/\1/p')
            cp -L "$library" "$runtime/$needed"
            # PAPI is loaded by its full name.
            name=$(basename "$(realpath "$library")")
            [[ $name == "$needed" ]] || ln -sf "$needed" "$runtime/$name"
            while IFS= read -r needed; do
                [[ $needed != "$private_libraries"/* ]] || cp -L "$needed" "$runtime"
            done < <(LD_LIBRARY_PATH=${library%/*} ldd "$library" |
                sed -n '/libstdc++\|libgcc_s/d; s/.* => \(.*\) (0x.*/\1/p')
        done
    done <<<"$prerequisites"
)

still_missing() (
    use_private_libraries
    missing_prerequisites "$1"
)

# fetch_prerequisites SOURCE COLUMN NAME...
fetch_prerequisites() {
    local packages rest
    mapfile -t packages < <(lookup "${@:2}")
    ((${#packages[@]})) || return 1
    if "fetch_with_$1" "${packages[@]}" >&2; then
        rest=$(still_missing needed)
        [[ -n $rest ]] || { gather_runtime_libraries && return; }
        say "Those packages do not provide: ${rest//$'\n'/ }"
    fi
    rm -rf "$private_libraries"
    return 1
}

name_what_is_missing() {
    local lines=()
    has_cxx20_compiler || lines+=("A C++20 compiler, such as GCC 12: '${CXX:-c++}' is none. Name one in CXX and CC.")
    (($# == 0)) || lines+=(
        "$*"
        "Load them as modules, so that PATH and PKG_CONFIG_PATH have them; or let micromamba, mamba or"
        "conda fetch them, by putting one on PATH; or ask an administrator for the equivalent of:"
        "apt-get install $(lookup 4 "$@" | paste -sd ' ')")
    die "the build needs what this machine lacks:$(printf '\n  %s' "${lines[@]}")"
}

provide_prerequisites() {
    local from=${FOAMSCOPE_PACKAGES_FROM:-any} stamp=$private_libraries/.foamscope-ready missing
    [[ $from =~ ^(any|apt|conda|none)$ ]] || die "FOAMSCOPE_PACKAGES_FROM is '$from'; choose apt, conda or none"
    use_compilers_of_openfoam
    # What is not needed is tried for once. A prefix does not survive a move of the checkout.
    if has_cxx20_compiler && [[ $from != none ]] &&
        ! [[ -f $stamp && $(<"$stamp") == "$private_libraries" && -z $(still_missing needed) ]]; then
        mapfile -t missing < <(missing_prerequisites all)
        if ((${#missing[@]})) || [[ -d $private_libraries ]]; then
            rm -rf "$private_libraries" "$build_dir/CMakeCache.txt"
            { [[ $from != conda ]] && fetch_prerequisites apt 4 "${missing[@]}"; } ||
                { [[ $from != apt ]] && fetch_prerequisites conda 5 "${missing[@]}"; } || true
            mkdir -p "$private_libraries"
            echo "$private_libraries" >"$stamp"
        fi
    fi
    mapfile -t missing < <(still_missing needed)
    if ((${#missing[@]})) || ! has_cxx20_compiler; then
        name_what_is_missing "${missing[@]}"
    fi
}
