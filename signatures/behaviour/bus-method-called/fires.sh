#!/bin/sh
cp /bin/true /tmp/busctl
/tmp/busctl call example.decoy / example.decoy Ping
exit 0
