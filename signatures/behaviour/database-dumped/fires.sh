#!/bin/sh
cp /bin/true /tmp/mysqldump
/tmp/mysqldump --all-databases
exit 0
