#!/bin/sh
ps ax | grep -E 'veeam|bacula|restic'
exit 0
