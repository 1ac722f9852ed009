#!/bin/bash
# Runs inside a guest. Creates, reads, copies, changes and deletes many small files.
set -eu
if [ "${1-}" = traced ]; then
    exec strace -f -o /dev/shm/trace "$0"
fi

mkdir /tmp/work
cd /tmp/work
for number in {1..1500}; do
    echo "file $number" > "$number.txt"
    read -r _ < "$number.txt"
done
cat ./*.txt > /dev/null
chmod 600 ./*.txt
find /etc /usr/share/perl -type f -readable -exec cat {} + > /dev/null 2>&1 || true
for number in {1..20}; do
    cp "$number.txt" "$number.copy"
done
rm -r /tmp/work
