#!/bin/sh
cp /bin/true /tmp/vncviewer
/tmp/vncviewer --help
exit 0
