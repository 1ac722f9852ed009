#!/bin/sh
cp /bin/true /tmp/at
/tmp/at now + 1 minute
exit 0
