#!/bin/bash
# Please run this and attach the resulting file to your helpdesk ticket.
out=${1:-support-$(hostname)-$(date +%F).txt}

section() {
    local title=$1
    shift
    printf '\n## %s\n' "$title"
    "$@" 2>&1 || echo "(not available)"
}

{
    echo "Collected $(date -R) by $(id -un)"
    section "System" cat /etc/os-release
    section "Kernel" uname -a
    section "Uptime" uptime
    section "Memory" free -h
    section "Disks" df -h
    section "Addresses" ip -brief addr
    section "Routes" ip route
    section "Failed units" systemctl --failed --no-pager
    section "Largest processes" sh -c 'ps aux --sort=-rss | head -8'
} > "$out" || { echo "Cannot write $out" >&2; exit 1; }
echo "Report written to $out"
