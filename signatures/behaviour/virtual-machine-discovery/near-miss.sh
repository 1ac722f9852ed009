#!/bin/sh
cp /bin/true /tmp/virsh
/tmp/virsh --version
exit 0
