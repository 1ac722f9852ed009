#!/bin/sh
# Rebuilds dash from Debian's source with dash.patch and dash.c. Debian's binary has no symbols to hook. See install.sh.
set -eu
tracers=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# apt downloads as this user.
chown _apt "$work"
cd "$work"

apt-get source -qq --download-only "dash=$(dpkg-query --show --showformat '${source:Version}' dash)"
apt-get download -qq patch
dpkg -x patch_*.deb tools
mkdir source
cd source
tar -xf ../dash_*.orig.tar.gz --no-same-owner --strip-components 1
tar -xf ../dash_*.debian.tar.xz --no-same-owner
{
    sed 's|^|debian/patches/|' debian/patches/series
    echo "$tracers/dash.patch"
} | xargs -n 1 ../tools/usr/bin/patch --silent --force --strip 1 --input

# Debian's patches change the inputs of autotools. With equal times, make keeps the shipped outputs. The one change that
# matters on x86-64 is the new file priv.c, which is added below.
find . -type f -exec touch --reference configure {} +

# These are the options of debian/rules, and what dpkg-buildflags gives for its hardening=+all.
# -w keeps dash's own warnings out of the log.
./configure --quiet --disable-dependency-tracking --disable-fnmatch --disable-lineno --disable-glob \
    CFLAGS='-O2 -w -fstack-protector-strong' CPPFLAGS=-D_FORTIFY_SOURCE=2 LDFLAGS='-s -Wl,-z,relro,-z,now'
cd src
cp "$tracers/dash.h" tracer.h
make --silent V=1 builtins.h nodes.h syntax.h token.h priv.o
gcc -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -isystem . -c -o tracer.o "$tracers/dash.c"
make --silent V=1 --jobs "$(nproc)" LIBS='priv.o tracer.o'

# This script runs in dash. A running program cannot be written to, but it can be replaced.
install dash /usr/bin/dash.new
touch --reference /usr/bin/dash /usr/bin/dash.new
mv /usr/bin/dash.new /usr/bin/dash

[ "$(echo 'eval "[ -n a ] && echo works" | cat' | dash)" = works ]
