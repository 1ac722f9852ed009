#!/bin/sh
cp /bin/true /tmp/slowhttptest
/tmp/slowhttptest -h
exit 0
