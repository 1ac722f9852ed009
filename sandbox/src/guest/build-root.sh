#!/bin/sh
# Builds a guest's root disk in the current folder, which holds sources.list, apt.conf, dpkg.cfg, downloads.list,
# the recipe's scripts and programs, and the tracers.
# Runs as root of private mount and PID namespaces, so the tree and its mounts vanish however it ends.
# Usage: build-root.sh SUITE ARCHITECTURES PACKAGES USER DISK_GIB MODULE...
set -eu
suite=$1 architectures=$2 packages=$3 user=$4 gib=$5
shift 5

mkdir tree
mount -t tmpfs -o mode=0755,size=8g tree tree
root=$PWD/tree/root

while read -r url sha256; do
    echo "I: downloading $(basename "$url")..."
    /usr/lib/apt/apt-helper -o APT::Sandbox::User=root -o Acquire::Retries=3 download-file "$url" "programs/$(basename "$url")" "SHA256:$sha256"
done < downloads.list

# The initrd is Vivarium's own, so Debian's need not be generated.
# shellcheck disable=SC2016 # mmdebstrap expands $1
INITRD=No TMPDIR=$PWD/tree mmdebstrap --verbose --mode=root --variant=minbase --architectures="$architectures" \
    --aptopt=./apt.conf --dpkgopt=./dpkg.cfg --include="$packages" \
    --customize-hook='cp -r tracers "$1/tmp" && chroot "$1" sh -c "cd /tmp/tracers && sh install.sh && rm -r /tmp/tracers"' \
    --customize-hook='[ ! -d programs ] || { cp -r programs "$1/usr/src" && chroot "$1" sh -c "cd /usr/src/programs && sh install.sh"; }' \
    --customize-hook='chroot "$1" sh -s '"$user"' < setup.sh' \
    "$suite" "$root" - < sources.list

# This runs after mmdebstrap, whose last step deletes the logs.
chroot "$root" python3 - "$user" < wear.py

if [ -e late-setup.sh ]; then
    chroot "$root" sh -s "$user" < late-setup.sh
elif [ -e late-setup.py ]; then
    echo 'I: setting up its programs...'
    # shellcheck disable=SC2016 # The inner shell expands these.
    unshare --mount --pid --fork sh -ec 'mount -t proc proc "$1/proc"; mount --rbind /dev "$1/dev"; chroot "$1" python3 - "$2"' \
        - "$root" "$user" < late-setup.py
fi

echo 'I: writing the disk image'
cp "$root"/boot/vmlinuz-* kernel
release=$(basename "$root"/lib/modules/*)
mkdir modules
chroot "$root" modprobe --set-version "$release" --show-depends --all "$@" > depends
awk '$1 == "insmod" && !seen[$2]++ { printf "%03d %s\n", NR, $2 }' depends | while read -r order module; do
    chroot "$root" xz --decompress --stdout "$module" > "modules/$order-$(basename "$module" .xz)"
done
truncate --size "$((gib * 1024 + 1))M" root.img
echo 'start=2048, type=83, bootable' | sfdisk --quiet --no-tell-kernel root.img
# There is no journal, since a clone's disk is thrown away and a journal doubles the writes. The file system is
# backdated to match /etc/passwd.
E2FSPROGS_FAKE_TIME=$(stat -c %Y "$root/etc/passwd") mke2fs -q -t ext4 -b 4096 -O ^has_journal,^resize_inode -N 500000 \
    -E offset=1048576,lazy_itable_init=0,nodiscard -d "$root" root.img "${gib}g"
