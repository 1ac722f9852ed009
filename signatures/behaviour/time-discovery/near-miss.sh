#!/bin/sh
date -d @0
exit 0
