# shellcheck shell=bash
# Unpacks Debian's OpenFOAM v1912 into a prefix. Installed, its programs would be in /usr/bin, where
# they shadow those of other OpenFOAMs. Nothing here needs root.

# apt-get with the lists in the current folder.
private_apt() {
    apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache" -o Acquire::Languages=none \
        -o "APT::Sandbox::User=$(id -un)" "$@"
}

# The archives that the system has its own release from, for programs and for source.
list_archives() {
    local release
    release=$(sed -n 's/^\(VERSION\|UBUNTU\)_CODENAME=//p' /etc/os-release | tail -n 1)
    # shellcheck disable=SC2016  # apt expands them
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' |
        grep -E " ($release|stable|oldstable)(-updates)? (main|universe)$" | sort -u | sed 's/.*/deb &\ndeb-src &/'
}

download_debian_openfoam() {
    local packages
    mkdir -p lists/partial cache
    list_archives >sources.list || die "apt's sources name no archive of this system's release"
    private_apt update >&2 || say "Carrying on with the package lists that could be fetched"
    # With the libraries that the system lacks.
    mapfile -t packages < <({
        printf '%s\n' openfoam libopenfoam
        private_apt --simulate --no-install-recommends install openfoam | awk '$1 == "Inst" { print $2 }'
    } | sort -u)
    { private_apt download "${packages[@]}" && private_apt source --download-only openfoam; } >&2 ||
        die "apt-get could not fetch the package openfoam and its source; its message above says why"
    compgen -G 'openfoam_1912.*.orig.tar.*' >/dev/null || die "this system's package openfoam is not v1912"
}

# No binary package has the headers or the scripts, and openfoam-examples compresses the tutorials'
# larger files.
unpack_openfoam_source() {
    local prefix=$1 library
    tar -xf openfoam_*.orig.tar.* -C "$prefix" --no-same-owner --strip-components=1 --wildcards \
        --no-wildcards-match-slash '*/META-INFO' '*/bin' '*/tutorials' '*/src/OpenFOAM' '*/src/OSspecific/POSIX' \
        '*/src/parallel/decompose'
    for library in OpenFOAM OSspecific/POSIX; do
        mkdir headers
        find "$prefix/src/$library" -type f -name '*.[CHh]' -exec ln -ft headers {} +
        rm -r "${prefix:?}/src/$library"/*
        mv headers "$prefix/src/$library/lnInclude"
    done
}

# The package has only the stub, which would refuse the "method scotch" that foamscope advises.
compile_scotch_method() {
    local src=$1/src from=$1/src/parallel/decompose
    g++ -shared -fPIC -std=c++11 -O1 -w -DOPENFOAM=1912 -DWM_DP -DWM_LABEL_SIZE=32 -DNoRepository \
        -I"$src/OpenFOAM/lnInclude" -I"$src/OSspecific/POSIX/lnInclude" -I/usr/include/scotch \
        -I"$from"/decompositionMethods/{decompositionMethod,metisLikeDecomp,decompositionConstraints/decompositionConstraint} \
        "$from/scotchDecomp/scotchDecomp.C" -o libscotchDecomp.so -lscotch -lscotcherrexit ||
        say "Carrying on without decomposePar's method scotch, which needs libscotch-dev"
    rm -r "${src:?}/parallel"
}

unpack_debian_openfoam() (
    local prefix=$1 package source_job
    mkdir -p "$prefix/download"
    cd "$prefix/download" || exit
    download_debian_openfoam
    { unpack_openfoam_source "$prefix"; compile_scotch_method "$prefix"; } &
    source_job=$!
    for package in *.deb; do
        dpkg-deb -x "$package" root
    done
    wait "$source_job"
    mv root/usr/bin/* "$prefix/bin"
    mv root/usr/lib root/usr/share/openfoam/etc "$prefix"
    find "$prefix/lib" -mindepth 2 -maxdepth 2 -path "$prefix/lib/*-linux-gnu*/*.so*" -exec mv -t "$prefix/lib" {} +
    [[ ! -f libscotchDecomp.so ]] || mv libscotchDecomp.so "$prefix/lib"
    rm -r "$prefix/download"
)
