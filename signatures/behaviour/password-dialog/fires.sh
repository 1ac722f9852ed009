#!/bin/sh
cp /bin/true /tmp/zenity
/tmp/zenity --password --title 'Authentication required'
exit 0
