#!/bin/bash
# Kernel and limit settings for database hosts.
set -u
conf=/etc/sysctl.d/60-database.conf
declare -A want=(
    [vm.swappiness]=10
    [vm.dirty_background_ratio]=5
    [net.core.somaxconn]=4096
)
[[ -w /etc ]] || { echo "Run with sudo." >&2; exit 1; }
mkdir -p /etc/sysctl.d /etc/security/limits.d
[[ -f $conf ]] && cp -p "$conf" "$conf.old"
echo "# Database host settings" > "$conf"
for key in "${!want[@]}"; do
    echo "$key: $(sysctl -n "$key") -> ${want[$key]}"
    echo "$key = ${want[$key]}" >> "$conf"
done
sysctl -q -p "$conf" || echo "Some settings will apply after a reboot." >&2
printf 'postgres %s nofile 65536\n' soft hard > /etc/security/limits.d/60-database.conf
echo "Done."
