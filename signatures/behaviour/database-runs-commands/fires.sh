#!/bin/sh
cp /bin/true /tmp/mysql
/tmp/mysql -e "CREATE FUNCTION decoy RETURNS INTEGER SONAME 'decoy.so'"
exit 0
