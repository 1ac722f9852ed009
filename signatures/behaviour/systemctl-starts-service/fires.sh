#!/bin/sh
cp /bin/true /tmp/systemctl
/tmp/systemctl start decoy.service
exit 0
