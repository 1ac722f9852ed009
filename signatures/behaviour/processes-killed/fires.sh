#!/bin/sh
# An ordinary user may not signal the guest's first process, so nothing ends.
kill -TERM 1
exit 0
