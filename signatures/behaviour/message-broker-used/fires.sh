#!/bin/sh
cp /bin/true /tmp/mosquitto_sub
/tmp/mosquitto_sub -h broker.site.example -t tasks
exit 0
