#!/bin/sh
strace -o /dev/null /bin/true
exit 0
