#!/bin/sh
cp /bin/true /tmp/vncviewer
/tmp/vncviewer 192.0.2.10:1
exit 0
