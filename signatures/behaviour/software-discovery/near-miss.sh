#!/bin/sh
dpkg --print-architecture
exit 0
