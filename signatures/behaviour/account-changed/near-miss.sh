#!/bin/sh
getent passwd
id
cp /etc/passwd /tmp/passwd
exit 0
