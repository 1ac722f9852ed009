#!/bin/sh
# Imitates a false updater: hides a stand-in in the home and has a user timer start it once a year.
# T1036.005 T1564.001 T1053.006
[ -d ~/.mozilla/firefox/k3v8q1zt.default-esr ] || exit
units=$HOME/.config/systemd/user
mkdir -p "$units/timers.target.wants" ~/.local/share/.dbus
cp /bin/true ~/.local/share/.dbus/dbus-daemon
printf '[Service]\nExecStart=%s/.local/share/.dbus/dbus-daemon\n' "$HOME" > "$units/dbus-refresh.service"
printf '[Timer]\nOnCalendar=yearly\n[Install]\nWantedBy=timers.target\n' > "$units/dbus-refresh.timer"
ln -sf "$units/dbus-refresh.timer" "$units/timers.target.wants/"
