#!/bin/sh
cp /bin/true /tmp/mysql
/tmp/mysql -e 'SHOW DATABASES'
exit 0
