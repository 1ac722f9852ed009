#!/bin/sh
cp /bin/true /tmp/mysql
/tmp/mysql -e 'DROP DATABASE decoy'
exit 0
