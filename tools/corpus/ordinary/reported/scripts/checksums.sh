#!/bin/sh
# Create or verify a checksum list for a folder.
mode=${1:-create}
dir=${2:-$HOME/Documents}
list=$PWD/SHA256SUMS
[ -d "$dir" ] || dir=.
cd "$dir" || exit 1
case $mode in
    create)
        find . -type f ! -name SHA256SUMS -print0 | sort -z | xargs -0 -r sha256sum > "$list"
        echo "$(wc -l < "$list") files listed in $list"
        ;;
    verify)
        if sha256sum --quiet -c "$list"; then
            echo "All files match."
        else
            echo "Some files have changed." >&2
            exit 1
        fi
        ;;
    *) echo "usage: $0 create|verify [folder]" >&2; exit 2 ;;
esac
