# shellcheck shell=bash
# shellcheck disable=SC2154  # stack.sh sets root, stack, stack_prefix and build_dir
# Installs a private OpenFOAM, and makes conda-forge's build able to run in parallel.

# shellcheck source=scripts/lib/debian_openfoam.sh
source "$root/scripts/lib/debian_openfoam.sh"

link_openmpi_tools() {
    local tool found
    mkdir -p "$stack_prefix/mpi-bin"
    for tool in mpirun mpiexec mpicc mpicxx mpifort; do
        found=$(command -v "$tool.openmpi" || command -v "$tool") ||
            die "Open MPI's $tool is not on PATH; install Open MPI, or set FOAMSCOPE_STACK=v2412-mpich"
        ln -s "$found" "$stack_prefix/mpi-bin/$tool"
    done
}

# The package's binaries look for libPstream.so in lib/sys-mpich, which it does not create, and
# their RPATH beats LD_LIBRARY_PATH. Whatever stands in that folder decides the MPI.
use_mpich() {
    ln -s mpich-3.3 "$stack_prefix/lib/sys-mpich"
}

use_openmpi() {
    local src=$stack_prefix/include/OpenFOAM-2412/src lib=$stack_prefix/lib/sys-mpich
    mkdir -p "$lib"
    link_openmpi_tools
    say "Compiling OpenFOAM's Pstream library for Open MPI (about 20 s)"
    (
        cd "$lib" || exit
        printf '%s\0' "$src"/Pstream/mpi/lnInclude/*.C |
            xargs -0 -n 1 -P "$(nproc)" "$stack_prefix/mpi-bin/mpicxx" -c -std=c++17 -O3 -fPIC -w \
                -DOPENFOAM=2412 -DWM_DP -DWM_LABEL_SIZE=32 -DNoRepository -DOMPI_SKIP_MPICXX \
                -I"$src/OpenFOAM/lnInclude" -I"$src/OSspecific/POSIX/lnInclude"
        "$stack_prefix/mpi-bin/mpicc" -shared -Wl,-soname,libPstream.so -o libPstream.so ./*.o -lstdc++
        rm ./*.o
    )
}

install_v2412() {
    local tool
    tool=$(find_conda_tool) ||
        die "the stack $stack needs micromamba, mamba or conda on PATH. Install one of the three," \
            "source your OpenFOAM's etc/bashrc, or set FOAMSCOPE_STACK=v1912-openmpi."
    say "Installing OpenFOAM v2412 from conda-forge into $stack_prefix (1.1 GB)"
    "$tool" create -y -p "$stack_prefix" --override-channels -c conda-forge openfoam=2412 >&2
    "use_${stack#*-}"
}

install_v1912() {
    command -v apt-get >/dev/null ||
        die "no OpenFOAM is sourced, and installing one needs micromamba, mamba or conda (for v2412)" \
            "or apt-get (for v1912). Source your OpenFOAM's etc/bashrc or install a conda tool."
    say "Unpacking OpenFOAM v1912 from the system's package archive into $stack_prefix (0.6 GB)"
    link_openmpi_tools
    unpack_debian_openfoam "$stack_prefix"
}

install_private_openfoam() {
    is_installed "$stack" && return
    [[ $stack_prefix != *[[:space:]]* ]] ||
        die "OpenFOAM cannot be installed under '$root': the path has a space. Move the clone."
    rm -rf "$stack_prefix" "$build_dir"
    "install_${stack%-*}"
    printf '%s\n' "$stack_prefix" >"$stack_prefix/.foamscope-ready"
}

# A user's own conda OpenFOAM has the same missing folder, but is not ours to change. An mpirun
# in our build folder preloads the right library instead.
bridge_user_conda_openfoam() {
    local lib=$WM_PROJECT_DIR/lib launcher=$build_dir/bin/mpirun
    [[ -f $lib/mpich-3.3/libPstream.so && ! -e $lib/sys-mpich && ! -f $launcher ]] || return 0
    say "Your OpenFOAM cannot find its MPI library; writing $launcher, which preloads it"
    mkdir -p "$build_dir/bin"
    cat >"$launcher" <<'SCRIPT'
#!/bin/sh
lib=${WM_PROJECT_DIR:-}/lib
if [ -f "$lib/mpich-3.3/libPstream.so" ] && [ ! -e "$lib/sys-mpich" ]; then
    # libOpenFOAM crashes on the system's older libstdc++, which any other program would bring.
    libraries=$lib/mpich-3.3/libPstream.so:$lib/libOpenFOAM.so:$lib/libstdc++.so.6
    exec "$WM_PROJECT_DIR/bin/mpiexec" -genv LD_PRELOAD "$libraries${LD_PRELOAD:+:$LD_PRELOAD}" "$@"
fi
# That OpenFOAM is no longer the one in use. foamscope-launcher: this marks a copy of this file.
set -f
IFS=:
for folder in $PATH; do
    if [ -x "$folder/mpirun" ] && ! grep -qI foamscope-launcher: "$folder/mpirun"; then
        exec "$folder/mpirun" "$@"
    fi
done
echo "mpirun: not found" >&2
exit 127
SCRIPT
    chmod +x "$launcher"
}
