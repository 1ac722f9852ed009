#!/bin/sh
echo 'date >> /tmp/logins' > /etc/profile.d/zz-local.sh
