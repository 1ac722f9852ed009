#!/bin/sh
dpkg --version
exit 0
