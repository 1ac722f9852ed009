#!/bin/sh
tar --version
exit 0
