#!/bin/sh
bash -c 'exec -a "[kworker/0:9]" /bin/true'
exit 0
