#!/bin/sh
cut -d: -f1 /etc/passwd
exit 0
