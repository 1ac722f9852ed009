#!/bin/sh
cat /etc/nsswitch.conf
exit 0
