#!/bin/sh
nice true
exit 0
