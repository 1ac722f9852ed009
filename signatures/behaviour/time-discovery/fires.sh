#!/bin/sh
date
exit 0
