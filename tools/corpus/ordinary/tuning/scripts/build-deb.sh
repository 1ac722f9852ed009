#!/bin/sh
# Packs the team's tools as a Debian package.
set -eu
mkdir -p team-tools/DEBIAN team-tools/usr/bin
printf '#!/bin/sh\ndf -h "$@"\n' > team-tools/usr/bin/space
chmod 755 team-tools/usr/bin/space team-tools/DEBIAN
cat > team-tools/DEBIAN/control <<END
Package: team-tools
Version: 1.0
Architecture: all
Maintainer: Operations <operations@example.com>
Description: small tools of the operations team
END
dpkg-deb --root-owner-group --build team-tools
dpkg-deb --contents team-tools.deb
