#!/bin/sh
echo other decoy > /tmp/part
exit 0
