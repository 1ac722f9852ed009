#!/bin/sh
cat ~/.local/share/keyrings/login.keyring
exit 0
