#!/bin/sh
echo 'export PATH="$HOME/.local/bin:$HOME/.cargo/bin:$PATH"' >> ~/.profile
echo '[ -f ~/.decoy/env ] && . ~/.decoy/env' >> ~/.bashrc
sed -i 's/^HISTSIZE=.*/HISTSIZE=5000/' ~/.bashrc
exit 0
