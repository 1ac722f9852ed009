#!/bin/bash
cp /bin/true /tmp/worker
echo notes > /tmp/cron
exit 0
