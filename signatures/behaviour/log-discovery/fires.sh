#!/bin/sh
tail -n 5 /var/log/dpkg.log
exit 0
