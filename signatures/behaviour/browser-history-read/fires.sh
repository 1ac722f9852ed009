#!/bin/sh
mkdir -p /tmp/profile
cat /tmp/profile/places.sqlite
exit 0
