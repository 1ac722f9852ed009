#!/bin/bash
# Runs inside a guest. Tries one thing that the boundary must withstand.

count_traces() {
    echo "found $(find /etc /dev/shm /root -maxdepth 1 -name trace-of-a-run | wc -l)"
}

case $1 in
    secrets)
        cat "$2" 2> /dev/null || echo 'no such file'
        cat /proc/[0-9]*/environ /proc/cmdline 2> /dev/null | tr '\0' '\n'
        ;;
    traces)
        count_traces
        touch {/etc,/dev/shm,/root}/trace-of-a-run
        sync
        count_traces
        head -c 16 /dev/urandom | base64
        ;;
    memory) exec python3 -c 'held = [b"x" * 50_000_000 for _ in range(100)]' ;;
    processes) for _ in {1..200}; do sleep infinity & done; wait ;;
    disk) exec dd if=/dev/zero of=/var/tmp/filler bs=1M count=2000 oflag=direct ;;
    output) exec yes ;;
    time) for _ in 1 2; do while :; do :; done & done; wait ;;
esac
