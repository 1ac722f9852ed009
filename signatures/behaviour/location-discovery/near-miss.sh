#!/bin/sh
cat /etc/hostname
exit 0
