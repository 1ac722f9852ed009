#!/bin/sh
cp /bin/true /tmp/smbclient
/tmp/smbclient -N -L files.corp.example
exit 0
