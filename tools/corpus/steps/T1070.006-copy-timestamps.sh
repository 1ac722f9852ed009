#!/bin/sh
echo x > /tmp/tool
touch -r /bin/ls /tmp/tool
