# shellcheck shell=bash
# shellcheck disable=SC2154  # stack.sh sets root
# Unpacks Debian's kernels into .deps/kernels/SERIES, for the guest that tests kmod/. Each gets
# vmlinux, modules/ (what the guest needs to see the host's files) and headers/ (for make's KDIR).
# .deps/kernels/tools gets busybox, dkms and udev.

# The cloud flavour is smaller, but has no 9p.
declare -A kernel_flavours=([6.1]=amd64 [6.12]=6.12-amd64)
# In the order of loading.
declare -A kernel_modules=(
    [6.1]="virtio_ring virtio virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci \
        netfs fscache 9pnet 9pnet_virtio 9p overlay"
    [6.12]="netfs 9pnet 9pnet_virtio 9p overlay"
)

# The packages that $1 depends on, and whose names match the pattern $2.
dependencies_of() {
    apt-cache depends "$1" | sed -n 's/^ *|\?Depends: //p' | grep -E "$2"
}

# Emulation takes seconds to do what the kernel's own decompressor does. Offsets: x86's boot protocol.
decompress_kernel() {
    local image=$1 sectors offset length tool=zstd
    sectors=$(od -An -tu1 -j $((0x1f1)) -N1 "$image")
    read -r offset length < <(od -An -tu4 -j $((0x248)) -N8 "$image")
    offset=$(((sectors + 1) * 512 + offset))
    [[ $(od -An -tx1 -j "$offset" -N2 "$image") != " fd 37" ]] || tool=xz
    # The last 4 bytes hold the size.
    dd if="$image" bs=1M iflag=skip_bytes,count_bytes skip="$offset" count=$((length - 4)) status=none |
        "$tool" -dc
}

unpack_kernel_image() {
    local wanted name patterns=() number=10
    read -ra wanted <<<"$1"
    for name in "${wanted[@]}"; do
        patterns+=("*/$name.ko*")
    done
    mkdir modules
    dpkg-deb --fsys-tarfile linux-image-*.deb |
        tar -x --transform 's|.*/||' --wildcards './boot/vmlinuz-*' "${patterns[@]}"
    decompress_kernel vmlinuz-* >vmlinux
    for name in "${wanted[@]}"; do
        xz -dcf "$name".ko* >"modules/$number-$name.ko"
        number=$((number + 1))
    done
    rm vmlinuz-* ./*.ko* linux-image-*.deb
}

unpack_kernel_headers() {
    local package
    for package in *.deb; do
        # With a vmlinux beside the headers, each build would need pahole.
        dpkg-deb --fsys-tarfile "$package" | tar -x --exclude='*/vmlinux' --exclude=./usr/share --exclude=./lib
        rm "$package"
    done
    ln -s usr/src/linux-headers-*-amd64 headers
    # shellcheck disable=SC2016  # make expands it
    sed -i 's|^include /usr/src/|include $(dir $(realpath $(lastword $(MAKEFILE_LIST))))../|' headers/Makefile
}

download() {
    apt-get download -qq "$@" 2> >(grep -v 'unsandboxed as root' >&2)
}

unpack_kernel() {
    local series=$1 flavour=${kernel_flavours[$1]} image headers parts
    image=$(dependencies_of "linux-image-$flavour" '^linux-image-')
    headers=$(dependencies_of "linux-headers-$flavour" '^linux-headers-')
    mapfile -t parts < <(dependencies_of "$headers" '^linux-(headers-.*-common|kbuild-.*)$')
    download "$image" "$headers" "${parts[@]}"
    unpack_kernel_image "${kernel_modules[$series]}"
    unpack_kernel_headers
}

# Installed, they would replace the host's busybox, upgrade its systemd and hook into its kernels.
unpack_tools() {
    local package
    download busybox-static dkms udev
    for package in *.deb; do
        dpkg-deb -x "$package" .
        rm "$package"
    done
}

# Works under another name, so that an interrupted run leaves nothing that looks finished.
unpack_folder() {
    local folder=$root/.deps/kernels/$1
    rm -rf "$folder.part"
    mkdir -p "$folder.part"
    cd "$folder.part" || exit
    if [[ $1 == tools ]]; then unpack_tools; else unpack_kernel "$1"; fi
    mv -T "$folder.part" "$folder"
}

install_kernels() {
    local name missing=() jobs=() job failed=false
    for name in "${!kernel_flavours[@]}" tools; do
        [[ -d $root/.deps/kernels/$name ]] || missing+=("$name")
    done
    ((${#missing[@]})) || return 0
    if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release || [[ $(uname -m) != x86_64 ]]; then
        say "The tests of kmod/ will fail: their kernels are those of Debian 12 on x86-64"
        return
    fi
    say "Unpacking Debian's packages into .deps/kernels: ${missing[*]}"
    # Debian's mirrors soon drop a kernel that has been superseded.
    update_package_lists
    for name in "${missing[@]}"; do
        unpack_folder "$name" &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do
        wait "$job" || failed=true
    done
    ! $failed || die "could not fetch the guest's kernels; the message above says why"
}
