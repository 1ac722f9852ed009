#!/bin/sh
ip link
exit 0
