#!/bin/sh
cp /bin/true /tmp/systemd-run
/tmp/systemd-run --user --on-active=60 true
exit 0
