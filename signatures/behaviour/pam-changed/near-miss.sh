#!/bin/sh
cat /etc/pam.d/su
exit 0
