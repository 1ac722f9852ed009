#!/bin/sh
# Builds php.c and links it into php-cli. Runs as root in the new guest, in a copy of this folder.
set -eu

php=$(realpath /usr/bin/php)
library=libphp-compat.so.1

# Only the headers are needed. Installing their package would bring autoconf and libtool into the guest.
headers=$(mktemp -d)
trap 'rm -rf "$headers"' EXIT
(cd "$headers" && apt-get -qq -o APT::Sandbox::User=root download "${php##*/}-dev" && dpkg -x php*.deb .)
include=$(echo "$headers"/usr/include/php/*)

gcc -std=gnu2x -D_GNU_SOURCE -O2 -Wall -Wextra -Werror -shared -fPIC -s -Wl,-soname,$library \
    -isystem "$include" -isystem "$include/main" -isystem "$include/Zend" -isystem "$include/TSRM" \
    -o /usr/lib/x86_64-linux-gnu/$library php.c
patchelf --add-needed $library "$php"

[ "$($php -r 'if (!getmypid()) echo 0; echo PHP_EOL ? eval("return 6 * 7;") : 0;')" = 42 ]
