#!/bin/sh
# Sets up the team's shared folder, and repairs its permissions.
set -eu
groupadd -f team
usermod -aG team "$(id -nu 1000)"
mkdir -p /srv/team/plans /srv/team/minutes
for n in 1 2 3 4 5; do echo "week $n" > "/srv/team/minutes/week-$n.txt"; done
chgrp -R team /srv/team
find /srv/team -type d -exec chmod 2775 {} +
find /srv/team -type f -exec chmod 664 {} +
