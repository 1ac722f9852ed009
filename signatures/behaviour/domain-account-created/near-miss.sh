#!/bin/sh
cp /bin/true /tmp/samba-tool
/tmp/samba-tool user list
exit 0
