#!/bin/sh
# Builds bash.c as a library and makes bash load it. See install.sh.
set -eu
library=libbash-compat.so.1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# apt downloads as this user.
chown _apt "$work"

# The headers must be those of the installed version, because the tracer reads bash's structures.
(cd "$work" && apt-get download -qq "bash-builtins=$(dpkg-query --show --showformat '${Version}' bash)")
dpkg -x "$work"/bash-builtins_*.deb "$work"
headers=$work/usr/include/bash
gcc -O2 -Wall -Wextra -Werror -shared -fPIC -s -DHAVE_CONFIG_H -DSHELL -Wl,-z,now,-soname,$library \
    -isystem "$headers" -isystem "$headers/include" -isystem "$headers/builtins" \
    -o /usr/lib/x86_64-linux-gnu/$library bash.c

# A running program cannot be written to, but it can be replaced.
patchelf --add-needed $library --output /usr/bin/bash.new /usr/bin/bash
chmod --reference /usr/bin/bash /usr/bin/bash.new
touch --reference /usr/bin/bash /usr/bin/bash.new
mv /usr/bin/bash.new /usr/bin/bash

[ "$(echo 'eval "[[ -n a ]] && echo works" | cat' | bash)" = works ]
