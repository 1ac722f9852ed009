#!/bin/sh
cp /bin/true /tmp/systemd-run
/tmp/systemd-run --user true
exit 0
