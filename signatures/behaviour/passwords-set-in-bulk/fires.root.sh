#!/bin/sh
/usr/sbin/chpasswd < /dev/null
exit 0
