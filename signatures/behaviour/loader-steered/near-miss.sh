#!/bin/sh
env LANG=C /bin/true
exit 0
