#!/bin/sh
env PATH=/usr/bin true
exit 0
