#!/bin/bash
mkdir /tmp/bin
cp /bin/sh /tmp/bin/
exit 0
