#!/bin/sh
cp /bin/true /tmp/rdmsr
/tmp/rdmsr 0x1a4
exit 0
