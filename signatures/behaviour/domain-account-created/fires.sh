#!/bin/sh
cp /bin/true /tmp/samba-tool
/tmp/samba-tool user create decoy
exit 0
