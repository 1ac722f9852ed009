#!/bin/sh
dd if=/dev/zero of=/var/log/lastlog bs=292 count=4
