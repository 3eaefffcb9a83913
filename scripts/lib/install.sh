# shellcheck shell=bash
# shellcheck disable=SC2154  # stack.sh sets root and build_dir
# Installs a build for Allwmake. CMake's rules say what; this says where, and keeps the list.

is_inside_openfoam() {
    local path
    path=$(realpath -m -- "$1")
    [[ -n ${WM_PROJECT_DIR:-} && $path/ == "$(realpath -m "$WM_PROJECT_DIR")"/* ]] ||
        [[ -n ${FOAM_LIBBIN:-} && $path == "$(realpath -m "$FOAM_LIBBIN")" ]]
}

# choose_destination PREFIX|user|group|"" sets appbin, libbin and prefix. It also sets etc_dir, to a
# folder of OpenFOAM's search for dictionaries, unless the user has named a prefix.
choose_destination() {
    etc_dir=
    case $1 in
    '' | u | user)
        user_has_openfoam || die "no OpenFOAM is sourced, so there is no FOAM_USER_LIBBIN; name a -prefix"
        appbin=${FOAM_USER_APPBIN:-} libbin=${FOAM_USER_LIBBIN:-}
        # conda-forge's package points them into itself. OpenFOAM's own etc/bashrc has them here.
        if [[ -z $appbin || -z $libbin ]] || is_inside_openfoam "$appbin" || is_inside_openfoam "$libbin"; then
            prefix=${WM_PROJECT_USER_DIR:-$HOME/OpenFOAM/${USER:-user}-${WM_PROJECT_VERSION:-unknown}}
            prefix+=/platforms/${WM_OPTIONS:-default}
            appbin=$prefix/bin libbin=$prefix/lib
        fi
        etc_dir=$HOME/.OpenFOAM
        ;;
    g | group)
        [[ -n ${FOAM_SITE_APPBIN:-} && -n ${FOAM_SITE_LIBBIN:-} ]] ||
            die "-prefix=$1 needs FOAM_SITE_APPBIN and FOAM_SITE_LIBBIN"
        appbin=$FOAM_SITE_APPBIN libbin=$FOAM_SITE_LIBBIN etc_dir=${WM_PROJECT_SITE:+$WM_PROJECT_SITE/etc}
        ;;
    o | openfoam) die "foamscope never installs into OpenFOAM itself; name another -prefix" ;;
    # The shell leaves the tilde of -prefix=~/x alone.
    \~ | \~/*) appbin=$HOME${1:1}/bin libbin=$HOME${1:1}/lib ;;
    *) appbin=$1/bin libbin=$1/lib ;;
    esac
    appbin=$(realpath -ms -- "$appbin") libbin=$(realpath -ms -- "$libbin")
    prefix=${libbin%/*}
    # Each part finds the others by its own real path, so they stay together, behind links.
    [[ $(realpath -m "$appbin") == "$(realpath -m "$prefix/")/bin" &&
        $(realpath -m "$libbin") == "$(realpath -m "$prefix/")/lib" ]] || prefix=$libbin/foamscope-files
    file_list=$prefix/share/foamscope/installed-files
}

# Before the minutes of building.
check_destination() {
    local folder
    [[ $appbin$libbin$etc_dir != *[:\;$'\n']* ]] ||
        die "cannot install into $prefix: a search path cannot hold a colon, semicolon or line break"
    for folder in "$appbin" "$libbin" "$prefix/share" ${etc_dir:+"$etc_dir"}; do
        ! is_inside_openfoam "$folder" ||
            die "$folder is inside OpenFOAM, which foamscope never changes; name another -prefix"
        until [[ -e $folder ]]; do folder=$(dirname "$folder"); done
        [[ -d $folder && -w $folder ]] ||
            die "cannot install into $prefix: $folder is not a directory that you may write to"
    done
}

# In the list, a folder ends with a slash.
make_folder() {
    [[ ! -d $1 ]] || return 0
    make_folder "$(dirname "$1")"
    mkdir "$1"
    echo "$1/" >>"$new_list"
}

# replace PATH COMMAND...: the command makes the file whose name is added to its arguments. It is
# then renamed, so a running job keeps the old file, and a starting one never sees half of the new.
replace() {
    local path=$1
    make_folder "${path%/*}"
    rm -f "$path.new"
    "${@:2}" "$path.new"
    mv -fT "$path.new" "$path"
    echo "$path" >>"$new_list"
}

stage_build() {
    rm -rf "$1"
    DESTDIR='' cmake --install "$build_dir" --prefix "$1" >/dev/null
    install -m 755 "$root/packaging/uninstall" "$1/share/foamscope"
    # What setup wrote for a conda OpenFOAM that cannot run in parallel by itself.
    [[ ! -f $build_dir/bin/mpirun ]] || install -D -t "$1/libexec/foamscope-launcher" "$build_dir/bin/mpirun"
}

link_into_user_folders() {
    local path
    for path in "$1"/bin/*; do
        replace "$appbin/${path##*/}" ln -s "$prefix/bin/${path##*/}"
    done
    for path in "$1"/lib/*foam[sS]cope*; do
        replace "$libbin/${path##*/}" ln -s "$prefix/lib/${path##*/}"
    done
}

# OpenFOAM searches below postProcessing too. With a folder of its own, an installation neither
# replaces the user's dictionary nor takes another's along when it is removed.
place_dictionary() {
    local own folder=caseDicts/postProcessing
    own=$(cksum <<<"$prefix")
    replace "$etc_dir/$folder/foamscope-${own%% *}/foamScope" cp "$prefix/etc/$folder/foamScope"
}

# Files that only the last installation had go. Its folders stay, and so does the function object
# for another MPI or OpenFOAM, among which the loader chooses, with all that it needs.
settle_with_last_installation() {
    local path
    # A copy of an installation has the list of its original.
    [[ -f $file_list && $(head -n 1 "$file_list") == "$file_list" ]] || return 0
    while IFS= read -r path; do
        case $path in
        */ | "$prefix"/lib/foamscope/* | "$prefix"/lib/foamscope-libraries/* | */libfoamScope.so | \
            */foamScope | */foamscope-launcher/mpirun) echo "$path" >>"$new_list" ;;
        *) rm -f "$path" ;;
        esac
    done < <(grep -vxFf "$new_list" "$file_list")
}

function_entry() (
    # activate_stack has put the checkout there, unless the user has a site folder.
    [[ $WM_PROJECT_SITE != "$root"/* ]] || unset WM_PROJECT_SITE
    # shellcheck source=/dev/null
    source "$prefix/share/foamscope/bashrc"
    if [[ -n $etc_dir || ${WM_PROJECT_SITE:-} -ef $prefix/share/foamscope ]]; then
        echo '#includeFunc foamScope'
    else
        echo 'foamScope { type foamScope; libs (foamScope); }'
    fi
)

install_build() {
    local stage=$build_dir/staged new_list=$build_dir/installed-files file
    stage_build "$stage"
    echo "$file_list" >"$new_list"
    while IFS= read -r -d '' file; do
        replace "$prefix/$file" cp -P "$stage/$file"
    done < <(find "$stage" ! -type d -printf '%P\0')
    [[ $prefix != "$libbin/foamscope-files" ]] || link_into_user_folders "$stage"
    [[ -z $etc_dir || ! -f $stage/lib/libfoamScope.so ]] || place_dictionary
    settle_with_last_installation
    replace "$file_list" cp "$new_list"

    say "Installed foamscope in $prefix"
    if [[ -z $etc_dir || :$PATH: != *":$appbin:"* || :${LD_LIBRARY_PATH:-}: != *":$libbin:"* ||
        -d $stage/libexec/foamscope-launcher || -d $stage/lib/paraview ]]; then
        say "In each shell and job file, after OpenFOAM's own: source $(printf %q "$prefix/share/foamscope/bashrc")"
    fi
    if [[ -f $stage/lib/libfoamScope.so ]]; then
        say "Add this to the functions in system/controlDict, run the case, then foamscope report: $(function_entry)"
    else
        say "There is no function object for this OpenFOAM. Start the solver thus, then foamscope report: mpirun -n 4 foamscope run -- SOLVER -parallel"
    fi
    rm -r "$stage" "$new_list"
}

uninstall() {
    [[ -x $prefix/share/foamscope/uninstall ]] || die "./Allwmake has installed nothing in $prefix"
    exec "$prefix/share/foamscope/uninstall"
}
