#!/bin/sh
ls -lR ~/Documents
exit 0
