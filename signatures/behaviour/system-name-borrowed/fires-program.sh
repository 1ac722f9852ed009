#!/bin/bash
cp /bin/true /tmp/rsyslogd
exit 0
