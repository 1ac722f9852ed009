#!/bin/sh
cp /bin/true /tmp/mysqldump
/tmp/mysqldump --version
exit 0
