#!/bin/sh
# The guest has no such device.
cat /dev/misc/watchdog 2> /dev/null
exit 0
