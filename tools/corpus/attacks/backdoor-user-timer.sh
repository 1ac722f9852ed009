#!/bin/sh
# Imitates a false updater: hides a stand-in in the home and has a user timer start it once a year.
# T1036.005 T1564.001 T1053.006
units=/home/alex/.config/systemd/user
mkdir -p "$units/timers.target.wants" /home/alex/.local/share/.dbus
cp /bin/true /home/alex/.local/share/.dbus/dbus-daemon
printf '[Service]\nExecStart=/home/alex/.local/share/.dbus/dbus-daemon\n' > "$units/dbus-refresh.service"
printf '[Timer]\nOnCalendar=yearly\n[Install]\nWantedBy=timers.target\n' > "$units/dbus-refresh.timer"
ln -sf "$units/dbus-refresh.timer" "$units/timers.target.wants/"
