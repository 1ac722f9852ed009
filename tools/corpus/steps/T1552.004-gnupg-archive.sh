#!/bin/sh
cd "$HOME" && zip -qr /tmp/g.zip .gnupg .ssh
