#!/bin/sh
zip -qr -P sample /tmp/docs.zip "$HOME/Documents"
