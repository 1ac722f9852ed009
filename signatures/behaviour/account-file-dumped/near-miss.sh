#!/bin/bash
ls -l /etc/passwd
id
exit 0
