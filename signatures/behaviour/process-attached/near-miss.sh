#!/bin/sh
ps auxe > /dev/null
strace -o /dev/null /bin/true
exit 0
