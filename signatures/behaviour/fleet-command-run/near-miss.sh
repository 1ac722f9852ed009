#!/bin/sh
cp /bin/true /tmp/ansible
/tmp/ansible --version
exit 0
