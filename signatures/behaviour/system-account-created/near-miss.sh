#!/bin/sh
getent passwd daemon
exit 0
