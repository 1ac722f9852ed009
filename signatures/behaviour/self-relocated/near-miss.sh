#!/bin/sh
cp /etc/issue /tmp/decoy
exit 0
