#!/bin/sh
openssl version
exit 0
