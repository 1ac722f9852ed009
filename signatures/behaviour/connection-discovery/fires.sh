#!/bin/sh
ss -tan
exit 0
