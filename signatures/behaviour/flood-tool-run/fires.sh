#!/bin/sh
cp /bin/true /tmp/hping3
/tmp/hping3 --flood 192.0.2.10
exit 0
