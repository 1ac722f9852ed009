#!/bin/sh
ping -c 1 -W 1 192.0.2.10
exit 0
