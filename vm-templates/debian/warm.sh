#!/bin/sh
# Runs as root in the booted guest, just before the snapshot. Beside it lies authority.crt,
# the certificate authority of the simulated internet. $1 is the persona's time zone, if there is a persona.
set -eu

until state=$(systemctl is-system-running --wait 2> /dev/null) || [ "$state" = degraded ]; do
    sleep 0.5
done
if [ $# -gt 0 ]; then
    [ -f "/usr/share/zoneinfo/$1" ] || { echo "the persona's timezone $1 is unknown" >&2; exit 1; }
    ln -sf "/usr/share/zoneinfo/$1" /etc/localtime
    echo "$1" > /etc/timezone
    systemctl restart cron.service
    systemctl is-active display-manager.service desktop.service
    until xprop -root _NET_SUPPORTING_WM_CHECK | grep -q 'window id'; do sleep 0.5; done

    # systemd no longer keeps this file, but samples still read it to learn whether anyone is logged in.
    perl -e 'print pack "s x2 i a32 a4 a32 a256 x8 i x40", 7, $ARGV[0], "tty7", "7", $ARGV[1], ":0", time' \
        "$(systemctl show --value --property MainPID desktop.service)" "$(id -nu 1000)" > /run/utmp

    # Fill the journal, so that it looks as well used as the logs beside it.
    for _ in $(seq 15); do zcat -f /var/log/syslog* /var/log/auth.log*; done | cut -d ' ' -f 4- | head -n "$(shuf -i 2400-3200 -n 1)" | systemd-cat -t systemd

    # Make the disk look used. The file takes no room on the host, and is hidden under the mount of /sys.
    mount --bind / /mnt
    fallocate --length "$(shuf -i 45-90 -n 1)G" /mnt/sys/.reserved
    umount /mnt
fi
systemctl is-active cron.service user@1000.service

trusted=/usr/local/share/ca-certificates/corporate-root.crt
install -m 0644 authority.crt "$trusted"
# OpenSSL parses the whole bundle before each connection, which takes seconds under emulation. So the bundle
# keeps the most used roots, and the rest stay in /etc/ssl/certs, where they are looked up as needed.
roots=/usr/share/ca-certificates/mozilla
cat "$trusted" "$roots"/ISRG_Root_* "$roots"/DigiCert_Global_Root_G2* "$roots"/GTS_Root_R[14]* \
    "$roots"/USERTrust_* "$roots"/Amazon_Root_CA_1* > /etc/ssl/certs/ca-certificates.crt
ln -s "$trusted" "/etc/ssl/certs/$(openssl x509 -noout -hash -in "$trusted").0"

# Certificates hold URLs. Decoded onto the disk once, these count as the guest's own when they turn up in memory.
sed '/^-----/d' "$roots"/*.crt | base64 -d > decoded
sync

# What is in the page cache now is shared by every clone, and costs a run no disk reads.
{
    bash -c 'ls -l /; id; uname -a; date; ps ax; ip address' | grep . | sed 1d | sort | awk 1 | base64
    python3 -c 'import base64, ctypes, json, random, re, socket, ssl, subprocess, urllib.request'
    perl -e 'use strict; use warnings; use IO::Socket::INET; use MIME::Base64'
    curl --version
    wget --version
    sudo true
    (cd /usr/bin && cat cat chmod cp cut dd env find gzip head ln mkdir mv rm sleep tail tar touch tr wc)
} > /dev/null
