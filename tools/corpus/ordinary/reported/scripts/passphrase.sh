#!/bin/bash
# Random passwords for new accounts.
length=16
count=5
chars='A-HJ-NP-Za-km-z2-9'
usage() { echo "usage: ${0##*/} [-l length] [-n count] [-s]"; }
while getopts l:n:sh o; do
    case $o in
        l) length=$OPTARG ;;
        n) count=$OPTARG ;;
        s) chars+='!#%+=' ;;
        h) usage; exit 0 ;;
        *) usage >&2; exit 2 ;;
    esac
done
if (( length < 8 )); then
    echo "Use at least 8 characters." >&2
    exit 1
fi
for ((i = 0; i < count; i++)); do
    LC_ALL=C tr -dc "$chars" < /dev/urandom | head -c "$length"
    echo
done
