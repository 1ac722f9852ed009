#!/bin/sh
sudo find /var/log/journal /run/log/journal -name '*.journal' -delete
