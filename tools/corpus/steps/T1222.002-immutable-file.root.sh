#!/bin/sh
echo x > /var/tmp/keep
chattr +i /var/tmp/keep
