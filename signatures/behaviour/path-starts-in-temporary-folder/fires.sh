#!/bin/sh
env PATH=/tmp:/usr/bin true
exit 0
