#!/bin/sh
# Follows the base's script. Starts Wine's server and services, and PowerShell, which stay up in the snapshot.
set -eu

user=$(id -nu 1000)
as_user() {
    setpriv --reuid 1000 --regid 1000 --init-groups env -i -C "/home/$user/.wine/drive_c" HOME="/home/$user" USER="$user" \
        PATH=/usr/lib/wine:/usr/bin LANG=C.UTF-8 DISPLAY=:0 WINEDEBUG=-all setsid "$@" < /dev/null > /dev/null 2>&1
}

as_user wineserver64 --persistent
as_user wine64 wineboot
# Windows's desktop closes with its last program, so one stays: a copy of cmd, whose input never comes.
windows=/home/$user/.wine/drive_c/windows
cp "$windows/system32/cmd.exe" "$windows/system32/sihost.exe"
mkfifo -m 0666 /run/sihost
as_user --fork sh -c 'exec wine64 sihost.exe <> /run/sihost'
until pgrep -x sihost.exe > /dev/null; do sleep 0.5; done
as_user wine64 rundll32 user32.dll,GetDesktopWindow
for service in RpcSs Schedule; do
    as_user wine64 net start "$service" || true
done

# Wine hears only the clicks on its own windows, so an empty one lies over the whole desktop. It has the name of
# Windows's own desktop window.
group='<Group><Class>progman.exe</Class><Option>noborder</Option><Option>notitle</Option><Option>nolist</Option>'
sed -i "s|</JWM>|$group<Option>layer:below</Option></Group></JWM>|" /etc/jwm/system.jwmrc
as_user --fork wine64 progman
backdrop=$(xdotool search --sync --onlyvisible --class progman | head -n 1)
# shellcheck disable=SC2046 # the width and the height
xdotool windowmove "$backdrop" 0 0 windowsize "$backdrop" $(xdotool getdisplaygeometry)
# Wine asks for a frame whenever the window moves, so the window manager reads its settings only after that. A frame
# changes colour with the focus, which the simulated user would take for a new window.
until sleep 4 && as_user jwm -restart && sleep 4 && xprop -id "$backdrop" _NET_FRAME_EXTENTS | grep -q '0, 0, 0, 0'; do :; done

# Every process searches all time zones for its own, which takes a second. So only that one stays.
zones='HKEY_LOCAL_MACHINE\Software\Microsoft\Windows NT\CurrentVersion\Time Zones'
as_user wine64 cmd /c 'reg query HKLM\System\CurrentControlSet\Control\TimeZoneInformation /v TimeZoneKeyName > C:\zone'
zone=$(sed -n 's/.*REG_SZ *//p' "$windows/../zone" | tr -d '\r')
if [ -n "$zone" ]; then
    as_user wine64 reg export "$zones\\$zone" 'C:\zone' /y
    as_user wine64 reg delete "$zones" /f
    as_user wine64 reg import 'C:\zone'
fi
rm "$windows/../zone"

cp persona.json "$windows/system32/scrhost/machine.json"

# A script that starts another needs two servers. Each of these starts one, which outlives it. Wine's complaints stay on,
# since a server passes that setting to all that it starts.
clients=
for _ in 1 2; do
    as_user env -u WINEDEBUG wine64 powershell.exe -File 'C:\warm.ps1' &
    clients="$clients $!"
done
for client in $clients; do
    wait "$client"
done
rm "$windows/../warm.ps1"

# Start each kind of program once, to fill the page cache.
echo 'new ActiveXObject("WScript.Shell"); new ActiveXObject("Scripting.FileSystemObject"); new ActiveXObject("MSXML2.XMLHTTP")' \
    > "$windows/temp/warm.js"
for system in system32 syswow64; do
    as_user wine64 "C:\\windows\\$system\\cmd.exe" /c reg query HKCU
    as_user wine64 "C:\\windows\\$system\\cscript.exe" 'C:\windows\temp\warm.js'
done
rm "$windows/temp/warm.js"
mono --version > /dev/null
sleep 3
rm /run/sihost
pgrep -x sihost.exe > /dev/null
pgrep -x explorer.exe > /dev/null
