#!/bin/sh
ls /boot
exit 0
