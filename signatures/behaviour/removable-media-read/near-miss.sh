#!/bin/sh
ls /media
exit 0
