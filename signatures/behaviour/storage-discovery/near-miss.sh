#!/bin/sh
du -s /tmp
exit 0
