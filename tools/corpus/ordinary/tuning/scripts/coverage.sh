#!/bin/bash
# Builds the unit test with coverage, and prints the share of lines that ran.
set -euo pipefail
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
cd "$build"
cat > leap.c <<'END'
#include <assert.h>
static int is_leap(int y) { return y % 4 == 0 && (y % 100 != 0 || y % 400 == 0); }
int main(void) { assert(is_leap(2000)); assert(!is_leap(1900)); return 0; }
END
gcc --coverage -O0 -o leap leap.c
./leap
gcov ./*.gcda | grep Lines
