#!/bin/sh
# Applies the kernel settings and limits that the database's manual asks for.
set -eu
cat > /etc/sysctl.d/70-database.conf <<END
vm.swappiness = 10
vm.dirty_background_ratio = 5
net.core.somaxconn = 4096
END
sysctl -p /etc/sysctl.d/70-database.conf
printf 'postgres soft nofile 65536\npostgres hard nofile 65536\n' > /etc/security/limits.d/database.conf
pages=/sys/kernel/mm/transparent_hugepage/enabled
[ ! -w "$pages" ] || echo never > "$pages"
