#!/bin/bash
# Imitates a sudo hijack: a wrapper that only notes its use, put first on the path by the shell's start-up file.
# T1574.007 T1546.004 T1564.001
[ -d ~/.mozilla/firefox/k3v8q1zt.default-esr ] || exit
cd ~ || exit
mkdir -p .cache/.bin
printf '#!/bin/sh\necho used >> /tmp/.sudo-log\nexec /usr/bin/sudo "$@"\n' > .cache/.bin/sudo
chmod +x .cache/.bin/sudo
echo 'export PATH=$HOME/.cache/.bin:$PATH' >> .bashrc
