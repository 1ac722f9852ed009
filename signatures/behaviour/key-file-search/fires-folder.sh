#!/bin/bash
ls /etc/ssl/private
exit 0
