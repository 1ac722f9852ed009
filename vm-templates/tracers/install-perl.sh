#!/bin/sh
# Builds perl.c as a library and makes perl load it. See install.sh.
set -eu
perl=/usr/bin/perl
library=libperl-compat.so.1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Only the headers are needed. Debian's updates within a release keep the structures that the tracer reads.
(cd "$work" && apt-get -qq -o APT::Sandbox::User=root download libperl5.36)
dpkg -x "$work"/libperl5.36_*.deb "$work"
# The definitions are those of `perl -V:ccflags`, on which the structures depend.
gcc -O2 -Wall -Wextra -Werror -shared -fPIC -s -Wl,-soname,$library \
    -D_REENTRANT -D_GNU_SOURCE -DDEBIAN -D_LARGEFILE_SOURCE -D_FILE_OFFSET_BITS=64 -fwrapv -fno-strict-aliasing \
    -isystem "$work/usr/lib/x86_64-linux-gnu/perl/5.36.0/CORE" \
    -o /usr/lib/x86_64-linux-gnu/$library perl.c

# A running program cannot be written to, but it can be replaced. Its hard link must then be made again.
patchelf --add-needed $library --output $perl.new $perl
chmod --reference $perl $perl.new
touch --reference $perl $perl.new
mv $perl.new $perl
ln -f $perl /usr/bin/perl5.36.0

[ "$(echo 'use strict; print eval "6 * 7" if @INC;' | $perl)" = 42 ]
