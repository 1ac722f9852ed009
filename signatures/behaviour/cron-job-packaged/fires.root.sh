#!/bin/sh
mkdir -p /tmp/decoy/DEBIAN /tmp/decoy/etc/cron.daily
printf 'Package: decoy\nVersion: 1\nArchitecture: all\nMaintainer: decoy\nDescription: decoy\n' > /tmp/decoy/DEBIAN/control
echo '# decoy' > /tmp/decoy/etc/cron.daily/decoy
dpkg-deb -Znone --build /tmp/decoy /tmp/decoy.deb
dpkg --install /tmp/decoy.deb
exit 0
