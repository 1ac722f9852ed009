#!/bin/sh
cp /bin/true /tmp/worker
/tmp/worker
exit 0
