#!/bin/sh
cp /bin/true /usr/bin/yes
exit 0
