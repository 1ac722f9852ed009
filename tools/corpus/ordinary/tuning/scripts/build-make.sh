#!/bin/sh
# Builds and tests a small program with make.
set -eu
mkdir -p greet && cd greet
printf '#include <stdio.h>\nint main(void) { puts("hello"); return 0; }\n' > greet.c
printf 'CFLAGS = -O2 -Wall\ngreet: greet.o\ncheck: greet\n\t./greet | grep -q hello\nclean:\n\trm -f greet *.o\n' > Makefile
make -j2
make check
make clean
