#!/bin/bash
# Subnet calculator.
cidr=${1:-198.51.100.77/26}
if [[ ! $cidr =~ ^([0-9]+)\.([0-9]+)\.([0-9]+)\.([0-9]+)/([0-9]+)$ ]]; then
    echo "usage: $0 a.b.c.d/bits" >&2
    exit 2
fi
m=("${BASH_REMATCH[@]}")
bits=${m[5]}
(( bits <= 30 )) || { echo "prefix too long" >&2; exit 1; }
dotted() {
    echo "$(($1 >> 24 & 255)).$(($1 >> 16 & 255)).$(($1 >> 8 & 255)).$(($1 & 255))"
}
addr=$(( m[1] << 24 | m[2] << 16 | m[3] << 8 | m[4] ))
mask=$(( 0xffffffff << (32 - bits) & 0xffffffff ))
net=$(( addr & mask ))
last=$(( net | ~mask & 0xffffffff ))
echo "Network:   $(dotted $net)/$bits"
echo "Netmask:   $(dotted $mask)"
echo "Broadcast: $(dotted $last)"
echo "Hosts:     $((last - net - 1))"
