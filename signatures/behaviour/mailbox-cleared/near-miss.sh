#!/bin/sh
ls /var/mail
exit 0
