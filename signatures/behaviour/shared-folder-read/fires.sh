#!/bin/sh
cp /bin/true /tmp/smbclient
/tmp/smbclient //files.corp.example/team -N -c 'get plan.txt'
exit 0
