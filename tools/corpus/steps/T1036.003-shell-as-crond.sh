#!/bin/sh
cp /bin/sh /tmp/crond
/tmp/crond -c 'sleep 1'
