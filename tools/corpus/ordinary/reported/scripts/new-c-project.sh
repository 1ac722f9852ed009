#!/bin/bash
# Scaffold a small C project and check that it builds.
set -euo pipefail
name=${1:-hello}
[[ $name =~ ^[a-z][a-z0-9_-]*$ ]] || { echo "bad project name: $name" >&2; exit 2; }
[[ -e $name ]] && { echo "$name already exists" >&2; exit 1; }
mkdir -p "$name/src"
cd "$name"
cat > src/main.c <<EOF
#include <stdio.h>

int main(void)
{
    puts("$name 0.1.0");
    return 0;
}
EOF
printf 'CFLAGS = -Wall -O1\n\n%s: src/main.c\n\t$(CC) $(CFLAGS) -o $@ $<\n' "$name" > Makefile
printf '# %s\n\nBuild with make.\n' "$name" > README.md
echo "/$name" > .gitignore
make -s
"./$name"
echo "Project ready in $PWD"
