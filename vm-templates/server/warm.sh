#!/bin/sh
# Follows the base's script. Brings the interpreters and emulators into the page cache.
set -eu

{
    php -r 'echo 1;'
    node -e 'require("child_process"); require("https")'
    java -version 2>&1
    for emulator in arm aarch64 mips mipsel ppc sh4 m68k sparc riscv64; do
        [ -e "/proc/sys/fs/binfmt_misc/qemu-$emulator" ]
        cat "/usr/bin/qemu-$emulator"
    done
} > /dev/null
install -D -m 0644 files/request.php /usr/share/php/request.php
