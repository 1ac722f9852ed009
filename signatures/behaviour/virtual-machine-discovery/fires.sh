#!/bin/sh
cp /bin/true /tmp/virsh
/tmp/virsh list --all
exit 0
