#!/bin/sh
cp /bin/true /tmp/decoy
chmod g+s /tmp/decoy
exit 0
