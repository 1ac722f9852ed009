#!/bin/sh
ls -l /etc/hostname
exit 0
