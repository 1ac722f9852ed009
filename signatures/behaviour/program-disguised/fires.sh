#!/bin/sh
cp /bin/true /tmp/kworker
/tmp/kworker
exit 0
