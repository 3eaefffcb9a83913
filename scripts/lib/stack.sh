# shellcheck shell=bash
# Chooses the stack (an OpenFOAM with its MPI) and puts it in the environment.
# Sourcing it sets: root, stack, stack_prefix (empty for the user's OpenFOAM), build_dir.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)

say() { printf '==> %s\n' "$*" >&2; }

die() {
    printf 'foamscope: %s\n' "$*" >&2
    exit 2
}

# An OpenFOAM in the environment is the user's unless an outer with-env put it there.
user_has_openfoam() {
    [[ -n ${WM_PROJECT_DIR:-} && $WM_PROJECT_DIR != "${FOAMSCOPE_PRIVATE_PREFIX:-}" ]]
}

find_conda_tool() {
    local tool
    for tool in "${MAMBA_EXE:-}" micromamba mamba "${CONDA_EXE:-}" conda; do
        if [[ -n $tool ]] && command -v "$tool"; then
            return
        fi
    done
    return 1
}

# Resolved, so that checkouts which link to one .deps share what is installed there.
prefix_of() { echo "$(realpath -m "$root/.deps")/$1"; }

# conda writes the prefix into what it installs, so a moved checkout needs a new one.
is_installed() {
    local prefix
    prefix=$(prefix_of "$1")
    [[ -f $prefix/.foamscope-ready && $(<"$prefix/.foamscope-ready") == "$prefix" ]]
}

default_stack() {
    if is_installed v2412-openmpi || find_conda_tool >/dev/null; then
        echo v2412-openmpi
    elif is_installed v2412-mpich; then
        echo v2412-mpich
    else
        echo v1912-openmpi
    fi
}

select_stack() {
    if user_has_openfoam; then
        [[ -d $WM_PROJECT_DIR ]] || die "WM_PROJECT_DIR is '$WM_PROJECT_DIR', which is not a directory"
        stack=user
        stack_prefix=
        # One build for each installation: their binaries don't mix.
        FOAMSCOPE_USER_BUILD=$(cksum <<<"$WM_PROJECT_DIR ${WM_OPTIONS:-} ${FOAM_MPI:-}")
        export FOAMSCOPE_USER_BUILD=${FOAMSCOPE_USER_BUILD%% *}
        build_dir=$root/build/user-$FOAMSCOPE_USER_BUILD
        return
    fi
    stack=${FOAMSCOPE_STACK:-$(default_stack)}
    case $stack in
    v2412-openmpi | v2412-mpich | v1912-openmpi) ;;
    *) die "FOAMSCOPE_STACK is '$stack'; choose v2412-openmpi, v2412-mpich or v1912-openmpi" ;;
    esac
    stack_prefix=$(prefix_of "$stack")
    build_dir=$root/build/$stack
}

# ON if the stack's build was last asked for the ParaView plugin, and otherwise OFF.
plugin_setting() {
    if grep -qs '^FOAMSCOPE_PARAVIEW:.*=ON$' "$build_dir/CMakeCache.txt"; then echo ON; else echo OFF; fi
}

activate_v2412() {
    # shellcheck source=/dev/null
    CONDA_PREFIX=$stack_prefix source "$stack_prefix/etc/conda/activate.d/openfoam_activate.sh"
    export FOAM_SRC=$stack_prefix/include/OpenFOAM-2412/src
}

# Debian's etc/bashrc describes a wmake tree that its packages do not have.
activate_v1912() {
    export WM_PROJECT=OpenFOAM WM_PROJECT_DIR=$stack_prefix WM_PROJECT_VERSION=v1912 FOAM_API=1912
    export WM_LABEL_SIZE=32 WM_PRECISION_OPTION=DP WM_OPTIONS=linux64GccDPInt32Opt
    export WM_MPLIB=SYSTEMOPENMPI FOAM_MPI=openmpi-system
    export FOAM_ETC=$stack_prefix/etc FOAM_SRC=$stack_prefix/src
    export FOAM_APPBIN=$stack_prefix/bin FOAM_SITE_APPBIN=$stack_prefix/bin FOAM_USER_APPBIN=$stack_prefix/bin
    export FOAM_LIBBIN=$stack_prefix/lib FOAM_SITE_LIBBIN=$stack_prefix/lib FOAM_USER_LIBBIN=$stack_prefix/lib
    export LD_LIBRARY_PATH=$FOAM_LIBBIN/$FOAM_MPI:$FOAM_LIBBIN:$FOAM_LIBBIN/dummy${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

activate_private_openfoam() {
    "activate_${stack%-*}"
    export FOAMSCOPE_PRIVATE_PREFIX=$stack_prefix
    export PATH=$stack_prefix/mpi-bin:$stack_prefix/bin:$PATH
    # The private stacks serve one machine: more ranks than cores are fine, and probing for
    # cluster fabrics only slows every start.
    export OMPI_MCA_rmaps_base_oversubscribe=${OMPI_MCA_rmaps_base_oversubscribe:-1}
    export OMPI_MCA_pml=${OMPI_MCA_pml:-ob1} OMPI_MCA_btl=${OMPI_MCA_btl:-self,vader,tcp}
}

activate_stack() {
    if [[ -n $stack_prefix ]]; then
        activate_private_openfoam
    fi
    if [[ -d $WM_PROJECT_DIR/conda-meta ]]; then
        # conda's MPICH wrappers name compilers that its OpenFOAM package does not bring.
        export MPICH_CC=${MPICH_CC:-gcc} MPICH_CXX=${MPICH_CXX:-g++} MPICH_FC=${MPICH_FC:-gfortran}
    fi
    if ((EUID == 0)); then
        export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    fi
    export FOAM_TUTORIALS=${FOAM_TUTORIALS:-$WM_PROJECT_DIR/tutorials}
    if [[ -n $stack_prefix ]]; then
        FOAM_TUTORIALS=$stack_prefix/tutorials
    fi
    export PATH=$build_dir/bin:$PATH
    export LD_LIBRARY_PATH=$build_dir/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export PV_PLUGIN_PATH=$build_dir/lib/paraview${PV_PLUGIN_PATH:+:$PV_PLUGIN_PATH}
    # For #include <foamscope/scope.h> and <foamscope/particles.h>.
    export CPLUS_INCLUDE_PATH=$root/monitor/probes/include:$root/comm/particles/include${CPLUS_INCLUDE_PATH:+:$CPLUS_INCLUDE_PATH}
    # OpenFOAM looks in $WM_PROJECT_SITE/etc for the dictionary behind "#includeFunc foamScope".
    export WM_PROJECT_SITE=${WM_PROJECT_SITE:-$root/monitor/openfoam}
}

# The Python that the system's packages are installed for, which need not be first on PATH.
system_python() {
    PATH=/usr/bin:$PATH command -v python3
}
