#!/bin/sh
# Opens it and writes nothing.
true > /proc/sysrq-trigger
exit 0
