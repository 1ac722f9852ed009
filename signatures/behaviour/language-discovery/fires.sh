#!/bin/sh
locale
exit 0
