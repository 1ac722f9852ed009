#!/bin/sh
cp /bin/true /tmp/xdotool
/tmp/xdotool type decoy
exit 0
