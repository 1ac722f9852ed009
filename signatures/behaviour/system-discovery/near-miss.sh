#!/bin/sh
date
ls /tmp
exit 0
