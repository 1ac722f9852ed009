#!/bin/sh
cp /bin/true /tmp/zenity
/tmp/zenity --info --text Done
exit 0
