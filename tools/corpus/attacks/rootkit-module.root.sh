#!/bin/sh
# Imitates a kernel rootkit's installer: tries to load a file that is no module, lists it for boot, clears the log.
# T1547.006 T1014 T1685.006
[ -d /home/*/.mozilla/firefox/k3v8q1zt.default-esr ] || exit
module=/lib/modules/$(uname -r)/kernel/drivers/acpi_pmx.ko
cp /bin/true "$module"
insmod "$module" 2>/dev/null
echo acpi_pmx > /etc/modules-load.d/acpi.conf
dmesg -C
