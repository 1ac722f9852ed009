#!/bin/sh
cat /etc/shadow > /dev/null
exit 0
