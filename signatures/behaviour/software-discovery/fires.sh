#!/bin/sh
dpkg -l bash
exit 0
