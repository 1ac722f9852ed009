#!/bin/sh
printf '#!/bin/sh\ntouch /tmp/rc-ran\n' > /etc/rc.local
chmod 755 /etc/rc.local
