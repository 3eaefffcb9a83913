# shellcheck shell=bash
# What the tutorials' Allrun scripts share. Their cases go into run/, or into $FOAMSCOPE_RUN.

runs=${FOAMSCOPE_RUN:-$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/run}

if [[ -z ${FOAM_TUTORIALS:-} ]] || ! command -v foamscope >/dev/null; then
    echo "OpenFOAM or foamscope is not in the environment; run this under scripts/with-env" >&2
    exit 2
fi

say() { printf '==> %s\n' "$*" >&2; }

# logged LOG COMMAND...
logged() {
    local log=$1
    shift
    say "Running $*"
    "$@" >"$log" 2>&1 </dev/null || {
        tail -n 20 "$log" >&2
        echo "$1 failed; see $PWD/$log" >&2
        exit 1
    }
}

# append FILE ENTRIES: in a dictionary, a later entry replaces an earlier one.
append() { printf '\n%s\n' "$2" >>"$1"; }

# This is all that a case needs.
add_foamscope() {
    append system/controlDict 'functions { foamScope { type foamScope; libs (foamScope); } }'
}

# enter_pitzDaily NAME: goes into a meshed copy of OpenFOAM's pitzDaily, set up for 2 ranks.
enter_pitzDaily() {
    if [[ ! -d $runs/$1 ]]; then
        mkdir -p "$runs"
        cp -rL "$FOAM_TUTORIALS/incompressible/simpleFoam/pitzDaily" "$runs/$1"
        chmod -R u+w "$runs/$1"
        cat >"$runs/$1/system/decomposeParDict" <<'DICT'
FoamFile { version 2.0; format ascii; class dictionary; object decomposeParDict; }

numberOfSubdomains 2;
method simple;
coeffs { n (2 1 1); }
DICT
        (cd "$runs/$1" && add_foamscope)
    fi
    cd "$runs/$1" || exit
    logged log.blockMesh blockMesh
}

# check_steps NAME STEPS
check_steps() {
    if [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
        echo "usage: scripts/with-env tutorials/$1/Allrun [STEPS]" >&2
        exit 2
    fi
}

# begin_walk_through NAME STEPS: enter_pitzDaily, for a fixed number of steps and without streamlines.
begin_walk_through() {
    check_steps "$@"
    enter_pitzDaily "$1"
    append system/controlDict "endTime $2; writeInterval $2; #remove functions"
    add_foamscope
}

# solve LAUNCHER...: runs the case from its start.
solve() {
    logged log.decomposePar decomposePar -force
    logged log.simpleFoam "$@" simpleFoam -parallel
}

# The newest capture's run.wall_s, which is the first of that name.
measured_seconds() {
    foamscope report --json | LC_ALL=C awk '/"wall_s"/ && !seen++ { print $2 + 0 }'
}

# show_gain SECONDS_BEFORE
show_gain() {
    say "The case and its captures are in $PWD"
    LC_ALL=C awk -v before="$1" -v after="$(measured_seconds)" 'BEGIN {
        printf "Measured once each: %.2f s before, %.2f s after, so %.1f times as fast.\n",
            before, after, before / after }'
}
