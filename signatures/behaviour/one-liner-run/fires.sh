#!/bin/sh
perl -e 'print 1'
exit 0
