#!/bin/sh
ls /sys/fs/bpf
exit 0
