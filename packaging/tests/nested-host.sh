# shellcheck shell=bash
# A throwaway Debian host with KVM, systemd and cgroups v2, on a machine that need have none of them.
# QEMU emulates an AMD processor with its virtualisation extensions, so times measured inside mean nothing.

hosts=${cache:?}/hosts
declare -A suites=([debian-12]=bookworm [debian-13]=trixie)

# Under QEMU 7.2 the nested host's kernel crashes while it runs a guest. Debian 13's QEMU is unpacked, not installed.
make_emulator() {
    [ ! -d "$hosts/emulator" ] || return 0
    mkdir -p "$hosts"
    as_root_of_namespace rm -rf "$hosts/emulator.new"
    bootstrap trixie "$hosts/emulator.new" --variant=extract --include=qemu-system-x86
    /usr/bin/python3 "${checkout:?}/packaging/tests/patch_emulator.py" "$hosts/emulator.new/usr/bin/qemu-system-x86_64"
    mv "$hosts/emulator.new" "$hosts/emulator"
}

# Leaves a kernel, an initrd and a disk in the host's folder. The host runs /job/run.sh as root, and powers off.
make_host() {
    local folder=$hosts/$1 packages
    packages=linux-image-amd64,systemd-sysv,udev,dbus,kmod,procps,apparmor,python3,postgresql,$(package_dependencies)
    [ "$(cat "$folder/packages" 2> /dev/null)" != "$packages" ] || return 0
    as_root_of_namespace rm -rf "$folder"
    mkdir -p "$folder"
    cat > "$folder/job.service" <<'UNIT'
[Unit]
After=multi-user.target
SuccessAction=poweroff-immediate
FailureAction=poweroff-immediate
[Service]
Type=oneshot
ExecStart=/bin/sh -c 'mount -t 9p -o trans=virtio,msize=512000 job /job && sh /job/run.sh > /job/log 2>&1'
[Install]
WantedBy=graphical.target
UNIT
    # shellcheck disable=SC2016 # mmdebstrap expands $1.
    bootstrap "${suites[$1]}" "$folder/root" --variant=apt --include="$packages" "${without_main_cluster[@]:?}" \
        --customize-hook="upload $folder/job.service /etc/systemd/system/job.service" \
        --customize-hook='mkdir "$1/job"; chroot "$1" systemctl enable job; chroot "$1" systemctl mask serial-getty@ttyS0'
    cp "$folder"/root/boot/vmlinuz-* "$folder/kernel"
    cp "$folder"/root/boot/initrd.img-* "$folder/initrd"
    as_root_of_namespace mke2fs -q -t ext4 -d "$folder/root" "$folder/disk" 20G
    as_root_of_namespace rm -rf "$folder/root"
    echo "$packages" > "$folder/packages"
}

# Becomes the host, so run it in the background.
# The host has no network card, sees JOB as /job and DISK as /dev/vdb, and forgets what it writes to its own disk.
# Its clock counts instructions. On the real clock it would be so slow that its guests spent all their time on timers.
# usage: boot_host HOST JOB DISK
boot_host() {
    local folder=$hosts/$1 root=$hosts/emulator
    exec bwrap --die-with-parent --ro-bind "$root/usr" /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 --dev /dev --ro-bind /proc /proc \
        --ro-bind "$folder" /host --bind "$2" /job --bind "$3" /disk --bind "$hosts" /var/tmp --setenv TMPDIR /var/tmp \
        /usr/bin/qemu-system-x86_64 -accel tcg -icount shift=0 -cpu EPYC,+svm,+npt,-smap,check=off -smp 2 -m 8192 \
        -nic none -display none -no-reboot -serial file:/job/console -kernel /host/kernel -initrd /host/initrd \
        -append 'root=/dev/vda rw console=ttyS0 quiet mitigations=off kvm.halt_poll_ns=0 modules_load=9pnet_virtio,kvm_amd systemd.default_standard_output=journal+console' \
        -drive file=/host/disk,format=raw,if=virtio,snapshot=on -drive file=/disk,format=raw,if=virtio,cache=unsafe \
        -virtfs local,path=/job,mount_tag=job,security_model=none
}
