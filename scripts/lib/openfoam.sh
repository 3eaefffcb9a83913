# shellcheck shell=bash
# shellcheck disable=SC2154  # stack.sh sets root, stack, stack_prefix and build_dir
# Installs a private OpenFOAM, and makes conda-forge's build able to run in parallel.

find_conda_tool() {
    local tool
    for tool in "${MAMBA_EXE:-}" micromamba mamba "${CONDA_EXE:-}" conda; do
        if [[ -n $tool ]] && command -v "$tool"; then
            return
        fi
    done
    die "no OpenFOAM is sourced, and installing one needs micromamba, mamba or conda on PATH." \
        "Source your OpenFOAM's etc/bashrc or install one of the three, then run this again."
}

# The package's binaries look for libPstream.so in lib/sys-mpich, which it does not create, and
# their RPATH beats LD_LIBRARY_PATH. Whatever stands in that folder decides the MPI.
use_mpich() {
    ln -s mpich-3.3 "$stack_prefix/lib/sys-mpich"
}

use_openmpi() {
    local src=$stack_prefix/include/OpenFOAM-2412/src lib=$stack_prefix/lib/sys-mpich tool found
    mkdir -p "$lib" "$stack_prefix/mpi-bin"
    for tool in mpirun mpiexec mpicc mpicxx mpifort; do
        found=$(command -v "$tool.openmpi" || command -v "$tool") ||
            die "Open MPI's $tool is not on PATH; install Open MPI, or set FOAMSCOPE_STACK=v2412-mpich"
        ln -s "$found" "$stack_prefix/mpi-bin/$tool"
    done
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

install_private_openfoam() {
    local stamp=$stack_prefix/.foamscope-ready tool
    # conda writes the prefix into what it installs, so a moved checkout needs a new one.
    [[ -f $stamp && $(<"$stamp") == "$stack_prefix" ]] && return
    [[ $stack_prefix != *[[:space:]]* ]] ||
        die "OpenFOAM cannot be installed under '$root': the path has a space. Move the clone."
    tool=$(find_conda_tool)
    say "Installing OpenFOAM v2412 from conda-forge into $stack_prefix (1.1 GB)"
    rm -rf "$stack_prefix" "$build_dir"
    "$tool" create -y -p "$stack_prefix" --override-channels -c conda-forge openfoam=2412 >&2
    "use_${stack#*-}"
    printf '%s\n' "$stack_prefix" >"$stamp"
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
lib=$WM_PROJECT_DIR/lib
exec "$WM_PROJECT_DIR/bin/mpiexec" -genv LD_PRELOAD "$lib/mpich-3.3/libPstream.so:$lib/libOpenFOAM.so" "$@"
SCRIPT
    chmod +x "$launcher"
}
