#!/bin/sh
perl -e 'fork'
exit 0
