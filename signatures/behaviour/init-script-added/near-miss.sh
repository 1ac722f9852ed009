#!/bin/sh
cat /etc/init.d/* > /dev/null
exit 0
