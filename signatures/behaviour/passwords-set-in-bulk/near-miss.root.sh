#!/bin/sh
passwd --status alex
exit 0
