#!/bin/sh
# Follows the base's script. Starts the program that drives the viewers, and waits until it has warmed them.
set -eu

trap 'cat /run/viewer.log >&2' EXIT
install -d /usr/lib/viewer
install -m 0644 files/* /usr/lib/viewer
user=$(id -nu 1000)
setpriv --reuid 1000 --regid 1000 --init-groups env -i -C "/home/$user" HOME="/home/$user" USER="$user" PATH=/usr/bin:/bin \
    LANG=C.UTF-8 DISPLAY=:0 setsid python3 -B /usr/lib/viewer/driver.py < /dev/null > /run/viewer.log 2>&1 &
until [ -S /run/user/1000/viewer ]; do
    kill -0 $!
    sleep 1
done
