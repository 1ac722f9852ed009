#!/bin/sh
ls /sys/fs/bpf
cat /proc/sys/kernel/unprivileged_bpf_disabled
exit 0
