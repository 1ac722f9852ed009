#!/bin/sh
cp /usr/bin/whoami /opt/who
perl -e 'chmod 04755, "/opt/who"'
