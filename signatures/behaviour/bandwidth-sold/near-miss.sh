#!/bin/sh
cp /bin/true /tmp/docker
/tmp/docker run decoy
exit 0
