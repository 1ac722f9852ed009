#!/bin/sh
mkdir /tmp/decoy
rm -rf /tmp/decoy
exit 0
