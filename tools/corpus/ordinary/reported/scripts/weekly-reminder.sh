#!/bin/sh
# Add (or with -r remove) the Friday timesheet reminder.
tag='# timesheet-reminder'
job="0 15 * * 5 echo 'Fill in your timesheet' >> \"\$HOME/reminders.txt\" $tag"
tmp=$(mktemp) || exit 1
trap 'rm -f "$tmp"' EXIT

crontab -l 2>/dev/null | grep -vF "$tag" > "$tmp"
case ${1:-} in
    -r) action=removed ;;
    '') echo "$job" >> "$tmp"; action=installed ;;
    *) echo "usage: $0 [-r]" >&2; exit 2 ;;
esac

if crontab "$tmp"; then
    echo "Reminder $action."
else
    echo "Could not update your crontab." >&2
    exit 1
fi
