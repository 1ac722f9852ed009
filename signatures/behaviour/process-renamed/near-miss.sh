#!/bin/sh
bash -c 'exec /bin/true'
exit 0
