#!/bin/sh
# Installs node.js, and links node.c into node to load it. Runs as root in the new guest, in a copy of this folder.
set -eu

node=/usr/bin/node
library=libnode-compat.so.1
tracer=/usr/share/nodejs/compat.js

install -D -m 0644 node.js $tracer
gcc -O2 -Wall -Wextra -Werror -shared -fPIC -s -Wl,-soname,$library -DTRACER_PATH="\"$tracer\"" \
    -o /usr/lib/x86_64-linux-gnu/$library node.c
patchelf --add-needed $library $node

[ "$(env -u NODE_OPTIONS $node -p 'process.env.NODE_OPTIONS ?? eval("6 * 7")' 2>&1)" = 42 ]
