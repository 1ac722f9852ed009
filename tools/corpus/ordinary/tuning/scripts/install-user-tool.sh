#!/bin/bash
# Installs a tool for this user, and puts it on the PATH.
set -eu
mkdir -p ~/.local/bin ~/.local/share/applications
printf '#!/bin/sh\necho "$(date +%%F) $*" >> ~/notes.txt\n' > ~/.local/bin/note
chmod +x ~/.local/bin/note
grep -q '\.local/bin' ~/.bashrc || echo 'export PATH="$HOME/.local/bin:$PATH"' >> ~/.bashrc
printf '[Desktop Entry]\nType=Application\nName=Notes\nExec=xterm -e less notes.txt\n' \
    > ~/.local/share/applications/notes.desktop
~/.local/bin/note installed
