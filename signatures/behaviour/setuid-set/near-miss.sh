#!/bin/sh
# A shared folder has the setgid bit.
mkdir /tmp/shared
chmod 2775 /tmp/shared
exit 0
