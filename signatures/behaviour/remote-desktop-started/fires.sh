#!/bin/sh
cp /bin/true /tmp/x11vnc
/tmp/x11vnc -display :0 -forever
exit 0
