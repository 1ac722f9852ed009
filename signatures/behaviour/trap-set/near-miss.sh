#!/bin/sh
echo trap
exit 0
