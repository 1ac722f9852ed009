#!/bin/sh
ps ax | grep -E 'falcon-sensor|wazuh|clamd'
exit 0
