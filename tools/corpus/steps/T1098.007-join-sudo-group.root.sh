#!/bin/sh
gpasswd -a games sudo
