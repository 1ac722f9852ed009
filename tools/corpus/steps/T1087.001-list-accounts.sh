#!/bin/sh
awk -F: '$3 == 0 || $3 >= 1000 { print $1, $7 }' /etc/passwd
