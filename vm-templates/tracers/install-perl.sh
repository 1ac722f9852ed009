#!/bin/sh
# Builds perl.c as a library and makes perl load it. See install.sh.
set -eu
perl=/usr/bin/perl
version=$($perl -e 'printf "%vd", $^V')
library=libperl-compat.so.1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Only the headers are needed. Debian's updates within a release keep the structures that the tracer reads.
(cd "$work" && apt-get -qq -o APT::Sandbox::User=root download "libperl${version%.*}")
dpkg -x "$work"/libperl*.deb "$work"
# The definitions are those of `perl -V:ccflags`, on which the structures depend.
gcc -O2 -Wall -Wextra -Werror -shared -fPIC -s -Wl,-soname,$library \
    -D_REENTRANT -D_GNU_SOURCE -DDEBIAN -D_LARGEFILE_SOURCE -D_FILE_OFFSET_BITS=64 -fwrapv -fno-strict-aliasing \
    -isystem "$work/usr/lib/x86_64-linux-gnu/perl/$version/CORE" \
    -o /usr/lib/x86_64-linux-gnu/$library perl.c

# A running program cannot be written to, but it can be replaced. Its hard link must then be made again.
patchelf --add-needed $library --output $perl.new $perl
chmod --reference $perl $perl.new
touch --reference $perl $perl.new
mv $perl.new $perl
ln -f $perl "$perl$version"

[ "$(echo 'use strict; print eval "6 * 7" if @INC;' | $perl)" = 42 ]
