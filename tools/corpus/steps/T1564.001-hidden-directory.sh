#!/bin/sh
mkdir -p '/var/tmp/.../.x'
cp /bin/true '/var/tmp/.../.x/.run'
