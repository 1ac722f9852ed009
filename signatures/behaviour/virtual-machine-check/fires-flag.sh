#!/bin/bash
lscpu | grep -i 'hypervisor vendor'
touch /tmp/went-on
