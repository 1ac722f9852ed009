#!/bin/sh
# Warn about full file systems. Set WEBHOOK to post the warnings to chat.
LIMIT=${1:-90}
WEBHOOK=${WEBHOOK:-}

notify() {
    echo "WARNING: $1"
    if [ -n "$WEBHOOK" ]; then
        jq -n --arg text "$(hostname): $1" '{text: $text}' |
            curl -fsS -H 'Content-Type: application/json' -d @- "$WEBHOOK" ||
            echo "could not reach the webhook" >&2
    fi
}

df -P -x tmpfs -x devtmpfs | tail -n +2 | while read -r dev _ _ free pct mount; do
    if [ "${pct%\%}" -ge "$LIMIT" ]; then
        notify "$mount ($dev) is $pct full"
    else
        printf '%-20s %4s used, %d MiB free\n' "$mount" "$pct" $((free / 1024))
    fi
done
exit 0
