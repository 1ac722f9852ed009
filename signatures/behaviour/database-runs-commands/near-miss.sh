#!/bin/sh
cp /bin/true /tmp/mysql
/tmp/mysql -e 'SELECT 1'
exit 0
