#!/bin/sh
# Creates a folder that the design team shares, with a scratch area that is emptied after a month.
set -eu
getent group design > /dev/null || groupadd design
gpasswd -a "$(id -nu 1000)" design
install -d -m 2770 -g design /srv/design /srv/design/current
echo 'd /srv/design/scratch 3770 root design 30d' > /etc/tmpfiles.d/design.conf
systemd-tmpfiles --create /etc/tmpfiles.d/design.conf
ls -la /srv/design
