#!/bin/bash
# Ends the guest's warm programs, starts one anew on the sample $1, and prints the seconds until its first action.
# The program's files stay in the page cache, and its profile and options are the warm one's.
set -eu

# Sooner than the run's own limit, which would give no reason.
PATIENCE_SECONDS=270

pause_or_give_up() {
    if ((SECONDS > PATIENCE_SECONDS)); then
        echo "cold.sh: gave up after $SECONDS s: $1" >&2
        tail /tmp/said >&2
        exit 1
    fi
    sleep 0.2
}

: > /tmp/said
if [ "$1" = first.exe ]; then
    mv "$1" ~/.wine/drive_c
    cd ~/.wine/drive_c
    /usr/lib/wine/wineserver64 --kill
    /usr/lib/wine/wineserver64 --wait
else
    # Their parent leaves them as zombies.
    while pkill -KILL -r DRS 'chromium|soffice' 2> /dev/null; do
        pause_or_give_up "the warm viewers did not end"
    done
    rm -f ~/.config/chromium/Singleton*
    read -ra browser < <(PYTHONPATH=/usr/lib/viewer python3 -Bc \
        'from browser import *; print(*COMMAND, "--disable-features=" + ",".join(FEATURES_OFF))')
fi

# Under emulation, Chromium's children need more than the 15 seconds that they are given to connect.
start=$EPOCHREALTIME
case $1 in
    *.exe) WINELOADERNOEXEC=1 /usr/lib/wine/wine64 "$1" ;;
    *.html) "${browser[@]}" --ipc-connection-timeout=300 --enable-logging=stderr --log-level=0 "$PWD/$1" ;;
    *) soffice --nologo --norestore --nolockcheck "$1" ;;
esac > /tmp/said 2>&1 < /dev/null &
until [ -e first-action ] || [ -e /tmp/first-action ] || [[ $(< /tmp/said) == *first-action* ]]; do
    pause_or_give_up "$1 did not act"
done
echo "$EPOCHREALTIME - $start" | bc
