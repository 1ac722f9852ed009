#!/bin/bash
# Ends the guest's warm programs, starts one anew on the sample $1, and prints the seconds until its first action.
# The program's files stay in the page cache, and its profile is the warm one's.
set -eu

if [ "$1" = first.exe ]; then
    mv "$1" ~/.wine/drive_c
    cd ~/.wine/drive_c
    /usr/lib/wine/wineserver64 --kill
    /usr/lib/wine/wineserver64 --wait
else
    # Their parent leaves them as zombies.
    while pgrep -r DRS 'chromium|soffice' > /dev/null; do
        pgrep 'chromium|soffice' | xargs kill -KILL 2> /dev/null || true
        sleep 1
    done
    rm -f ~/.config/chromium/Singleton*
fi

: > /tmp/said
start=$EPOCHREALTIME
case $1 in
    *.exe) WINELOADERNOEXEC=1 /usr/lib/wine/wine64 "$1" ;;
    *.html) /usr/lib/chromium/chromium --no-first-run --disable-gpu --ipc-connection-timeout=300 --password-store=basic --enable-logging=stderr "$PWD/$1" ;;
    *) soffice --nologo --norestore --nolockcheck "$1" ;;
esac > /tmp/said 2>&1 < /dev/null &
until [ -e first-action ] || [ -e /tmp/first-action ] || [[ $(< /tmp/said) == *first-action* ]]; do
    sleep 0.2
done
echo "$EPOCHREALTIME - $start" | bc
