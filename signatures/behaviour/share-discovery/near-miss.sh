#!/bin/sh
cat /etc/fstab
exit 0
