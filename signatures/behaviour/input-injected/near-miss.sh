#!/bin/sh
cp /bin/true /tmp/xdotool
/tmp/xdotool getmouselocation
exit 0
