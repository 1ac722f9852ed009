#!/bin/sh
# Compiles the guest's own Windows programs, and the parts of Wine that wine.patch changes, into the folder `built`,
# and unpacks PowerShell there. `../setup.py` puts them in their places.
# Runs as root of the new guest, in a copy of this folder. Any package that it installs is purged afterwards.
set -eu
echo 'I: building the script host...'
export DEBIAN_FRONTEND=noninteractive
programs=$PWD
built=$PWD/built
target=x86_64-w64-mingw32

installed_packages() {
    dpkg-query --show --showformat '${db:Status-Status} ${binary:Package}\n' | sed -n 's/^installed //p'
}

# Builds a folder of Wine's source as its Makefile.in says.
rebuild() (
    cd "$1"
    setting() { sed -n "s/^$1 *= *//p" Makefile.in; }
    module=$(setting MODULE)
    headers="-I. -I$programs -I$work/include -I/usr/include/wine/wine/windows -I/usr/include/wine/wine/msvcrt"
    for grammar in *.y; do
        [ ! -e "$grammar" ] || bison --defines="${grammar%.y}.tab.h" --output "${grammar%.y}.tab.c" "$grammar" 2> /dev/null
    done
    # shellcheck disable=SC2046,SC2086 # These are lists of words.
    {
        for interface in *.idl; do
            [ ! -e "$interface" ] || widl-stable -m64 -D__WINESRC__ $headers -h "$interface"
        done
        grep -ls 'makedep regtypelib' ./*.idl | while read -r interface; do
            widl-stable -m64 -D__WINESRC__ $headers -L /usr/lib/x86_64-linux-gnu/wine/x86_64-windows -t -o "$interface.res" "$interface"
        done
        # The script names icons that only Wine's own build can draw.
        for script in *.rc; do
            [ ! -e "$script" ] || sed '/ICON/d' "$script" | wrc-stable -u -D__WINESRC__ $headers -o "$script.res"
        done
        printf '%s\n' ./*.c | xargs -P "$(nproc)" -n 1 winegcc-stable -b $target -mno-cygwin -c -O1 -w -fno-strict-aliasing \
            -D__WINESRC__ -D_UCRT $headers
        winegcc-stable -b $target -mno-cygwin -s -o "$built/$module" $(find . -name '*.spec' -printf '-shared %p ') ./*.o \
            $(find . -name '*.res') $(setting EXTRADLLFLAGS | sed 's/-Wb,[^ ]*//') -luuid \
            $({ setting IMPORTS; setting DELAYIMPORTS; } | sed -E 's/[^ ]+/-l&/g')
    }
)

compile() {
    "$target-gcc" -O2 -s -Wall -Wextra -Wno-unused-parameter -Wno-array-bounds -Werror -static-libgcc -D__USE_MINGW_ANSI_STDIO=0 "$@"
}

before=$(installed_packages)
apt-get install -qq --no-install-recommends --mark-auto gcc-mingw-w64-x86-64-win32 gcc-mingw-w64-i686-win32 wine64-tools bison patch zstd
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$built/32"

compile -shared -o "$built/scrhost.dll" scrhost/*.c -lntdll -lole32 -loleaut32 -luuid
compile -o "$built/tool.exe" tool.c "$built/scrhost.dll"
compile -shared -DLIBRARY -o "$built/tool.dll" tool.c "$built/scrhost.dll"
compile -o "$built/powershell.exe" client.c
compile -shared -DLIBRARY -o "$built/mscoree.dll" client.c
target=i686-w64-mingw32 compile -shared -DLIBRARY -Wl,--kill-at -o "$built/32/mscoree.dll" client.c

unzip -p powershell-*.conda 'pkg-*' | tar --zstd -x --no-same-owner -C "$built" powershell

cd "$work"
# winegcc looks for a C++ compiler, and does not use it.
ln -s "/usr/bin/$target-gcc" "$target-g++"
PATH=$PATH:$work
apt-get source -qq -o APT::Sandbox::User=root --download-only "wine=$(dpkg-query --show --showformat '${source:Version}' wine64)"
folders=$(sed -n 's|^+++ b/\(.*\)/.*|\1|p' "$programs/wine.patch" | sort -u)
# shellcheck disable=SC2046,SC2086 # one pattern for each folder
tar -xf wine_*.orig.tar.* --no-same-owner --strip-components 1 --wildcards $(printf '*/%s ' $folders include/wine server tools/make_requests)
# Debian's copy of the source lacks the headers that this writes.
touch include/wine/server_protocol.h server/request_handlers.h server/request_trace.h
perl tools/make_requests > /dev/null 2>&1
patch --silent --force --strip 1 --input "$programs/wine.patch"
for folder in $folders; do
    rebuild "$folder"
done

installed_packages | grep -vxF "$before" | xargs --no-run-if-empty apt-get purge -qq
apt-get clean
