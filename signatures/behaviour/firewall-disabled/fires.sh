#!/bin/sh
cp /bin/true /tmp/ufw
/tmp/ufw disable
exit 0
