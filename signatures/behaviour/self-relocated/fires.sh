#!/bin/sh
cp "$0" /tmp/decoy
exit 0
