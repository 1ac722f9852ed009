#!/bin/sh
touch /tmp/decoy
exit 0
