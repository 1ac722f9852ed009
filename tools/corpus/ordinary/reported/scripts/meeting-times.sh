#!/bin/sh
# Show a meeting time in each office.
when=${1:-tomorrow 14:00}
if ! stamp=$(date -d "$when" +%s 2>/dev/null); then
    echo "I do not understand '$when'." >&2
    exit 2
fi
while IFS='|' read -r office zone; do
    hour=$(TZ=$zone date -d "@$stamp" +%-H)
    note=
    if [ "$hour" -lt 8 ] || [ "$hour" -ge 18 ]; then
        note='(outside office hours)'
    fi
    printf '%-10s %s %s\n' "$office" "$(TZ=$zone date -d "@$stamp" '+%a %H:%M')" "$note"
done <<EOF
London|Europe/London
Toronto|America/Toronto
Pune|Asia/Kolkata
Sydney|Australia/Sydney
EOF
