#!/bin/sh
cp /bin/true /tmp/x11vnc
/tmp/x11vnc --version
exit 0
