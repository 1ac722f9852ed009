#!/bin/sh
mkdir /tmp/gathered
cp /etc/passwd /tmp/gathered/
exit 0
