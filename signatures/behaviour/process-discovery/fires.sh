#!/bin/sh
ps ax
exit 0
