#!/bin/sh
cp /bin/true /tmp/netsed
/tmp/netsed --help
exit 0
