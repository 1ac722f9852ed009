#!/bin/bash
# Morning check of our web sites.
sites=(https://www.shop.example/ https://intranet.corp.example/health https://docs.shop.example/)
timeout=8
while getopts t:f: o; do
    case $o in
        t) timeout=$OPTARG ;;
        f) mapfile -t sites < "$OPTARG" ;;
        *) echo "usage: $0 [-t seconds] [-f list]" >&2; exit 2 ;;
    esac
done
down=0
for url in "${sites[@]}"; do
    read -r code secs < <(curl -s -o /dev/null -m "$timeout" -w '%{http_code} %{time_total}\n' "$url")
    case $code in
        2*|3*) state=up ;;
        *) state=DOWN; down=$((down + 1)) ;;
    esac
    printf '%-5s %s %6.2fs %s\n' "$state" "$code" "$secs" "$url"
done
echo "$down of ${#sites[@]} down"
