#!/bin/bash
# Collects logs and settings for the vendor's support.
work=$(mktemp -d)
uname -a > "$work/uname.txt"
ps auxf > "$work/processes.txt"
ss -tulpn > "$work/sockets.txt"
dmesg > "$work/dmesg.txt"
journalctl -b -n 300 --no-pager > "$work/journal.txt"
cp /etc/os-release /etc/fstab /etc/hosts "$work"
tar -czf "/var/tmp/support-$(date +%F).tar.gz" -C "$work" .
rm -rf "$work"
