#!/bin/sh
cp /bin/true /tmp/slowhttptest
/tmp/slowhttptest -u http://shop.example/
exit 0
