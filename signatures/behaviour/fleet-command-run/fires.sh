#!/bin/sh
cp /bin/true /tmp/ansible
/tmp/ansible all -m shell -a id
exit 0
