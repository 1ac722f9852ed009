#!/bin/sh
mkdir -p /tmp/decoy/DEBIAN
printf 'Package: decoy\nVersion: 1\nArchitecture: all\nMaintainer: decoy\nDescription: decoy\n' > /tmp/decoy/DEBIAN/control
echo '#!/bin/sh' > /tmp/decoy/DEBIAN/postinst
chmod 755 /tmp/decoy/DEBIAN/postinst
dpkg-deb -Znone --build /tmp/decoy /tmp/decoy.deb
dpkg --install /tmp/decoy.deb
exit 0
