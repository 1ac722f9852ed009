#!/bin/sh
# Runs once inside the new root, after its packages are installed. $1 is the ordinary user.
set -eu
user=$1

useradd --create-home --shell /bin/bash --uid 1000 --groups sudo,input,video "$user"
printf 'Defaults !use_pty\n%s ALL=(ALL:ALL) NOPASSWD: ALL\n' "$user" > "/etc/sudoers.d/$user"
chmod 0440 "/etc/sudoers.d/$user"
for folder in Desktop Documents Downloads; do
    install -d -o "$user" -g "$user" "/home/$user/$folder"
done

# These four are copies of the host's until they are replaced here.
echo workstation > /etc/hostname
printf '127.0.0.1 localhost\n127.0.1.1 workstation\n::1 localhost ip6-localhost\n' > /etc/hosts
printf 'nameserver 192.168.1.1\noptions timeout:2\n' > /etc/resolv.conf
echo 'deb http://deb.debian.org/debian trixie main' > /etc/apt/sources.list
rm -f /etc/apt/apt.conf.d/99mmdebstrap /etc/apt/sources.list.d/*

echo '/dev/sda1 / ext4 defaults,noatime 0 0' > /etc/fstab
echo 'precedence ::ffff:0:0/96 100' >> /etc/gai.conf
echo 'LANG=C.UTF-8' > /etc/default/locale
systemd-machine-id-setup

# Whatever systemd or cron starts during a run is attributed to the sample, so neither may have jobs of its own.
for timer in /lib/systemd/system/*.timer; do
    systemctl mask "$(basename "$timer")"
done
systemctl mask serial-getty@ttyS0.service autovt@.service systemd-pstore.service e2scrub_reap.service getty-static.service
systemctl mask wtmpdb-update-boot.service
# /tmp stays on the disk, where a sample's files take none of the guest's memory and outlast a reboot.
systemctl mask tmp.mount
sed -i '/run-parts/d' /etc/crontab
rm -f /etc/cron.d/e2scrub_all

cat > /etc/sysctl.d/60-local.conf <<'END'
net.ipv4.ping_group_range = 0 2147483647
kernel.hung_task_timeout_secs = 0
END
# These modules would load by themselves. The name of the first reveals QEMU, and the second logs an error at its memory.
rm /lib/modules/*/kernel/drivers/firmware/qemu_fw_cfg.ko* /lib/modules/*/kernel/drivers/misc/eeprom/ee1004.ko*
depmod "$(basename /lib/modules/*)"
# Skipped time must not make a service count as hung, or make the journal rotate.
mkdir /etc/systemd/system/service.d
printf '[Service]\nWatchdogSec=0\n' > /etc/systemd/system/service.d/watchdog.conf
printf '[Journal]\nMaxFileSec=0\n' > /etc/systemd/journald.conf
install -D /dev/null "/var/lib/systemd/linger/$user"

# The pointer moves exactly as far as the mouse does, so the host knows where it is.
cat > /etc/X11/xorg.conf <<'END'
Section "Device"
    Identifier "Screen"
    Driver "fbdev"
EndSection
Section "InputClass"
    Identifier "Mouse"
    MatchIsPointer "on"
    Option "AccelerationProfile" "-1"
EndSection
END
# A real desktop runs dozens of helper processes. These idle programs only bear their names.
echo 'int pause(void); int main(void) { for (;;) pause(); }' | gcc -x c -s -o /tmp/helper -
for name in gvfsd gvfsd-fuse gvfsd-metadata gvfsd-trash gvfsd-network gvfsd-dnssd gvfsd-recent \
    gvfs-udisks2-volume-monitor gvfs-mtp-volume-monitor gvfs-gphoto2-volume-monitor gvfs-goa-volume-monitor \
    gvfs-afc-volume-monitor gsd-a11y-settings gsd-color gsd-datetime gsd-housekeeping gsd-keyboard gsd-media-keys \
    gsd-power gsd-print-notifications gsd-printer gsd-rfkill gsd-screensaver-proxy gsd-sharing gsd-smartcard gsd-sound \
    gsd-usb-protection gsd-wacom gsd-xsettings gsd-disk-utility-notify xdg-desktop-portal xdg-desktop-portal-gtk \
    xdg-document-portal xdg-permission-store at-spi-bus-launcher at-spi2-registryd evolution-source-registry \
    evolution-calendar-factory evolution-addressbook-factory evolution-alarm-notify; do
    install /tmp/helper "/usr/libexec/$name"
done
rm /tmp/helper
# There is no menu or shortcut, so that the simulated user cannot start a program. There is no clock, so that the screen
# stays still.
cat > /etc/jwm/system.jwmrc <<'END'
<?xml version="1.0"?>
<JWM>
    <Tray x="0" y="0" height="32"><TrayButton label="Applications">showdesktop</TrayButton><TaskList maxwidth="240"/></Tray>
    <Desktops width="1" height="1"><Background type="solid">#1f3a4d</Background></Desktops>
    <Group><Option>centered</Option></Group>
    <FocusModel>click</FocusModel>
    <StartupCommand>cd /usr/libexec; for it in "$PWD"/gvfs* "$PWD"/gsd-* "$PWD"/xdg-* "$PWD"/at-spi* "$PWD"/evolution-*; do "$it" &amp; done</StartupCommand>
</JWM>
END
cat > /etc/systemd/system/display-manager.service <<'END'
[Unit]
Description=Display server
ConditionPathExists=/dev/fb0
After=systemd-user-sessions.service systemd-udev-settle.service
Wants=systemd-udev-settle.service desktop.service

[Service]
ExecStart=/usr/lib/xorg/Xorg :0 vt7 -nolisten tcp -noreset -s 0 -dpms -extension GLX
END
# The session reads none of the user's start-up files. The monitor runs those itself, where it can watch them.
cat > /etc/systemd/system/desktop.service <<END
[Unit]
Description=Desktop session
ConditionPathExists=/dev/fb0
After=display-manager.service

[Service]
User=$user
PAMName=login
UtmpIdentifier=7
UtmpMode=user
TTYPath=/dev/tty7
Environment=DISPLAY=:0 XDG_SESSION_TYPE=x11
ExecStartPre=/bin/sh -c 'until xdotool mousemove 1000 700; do sleep 0.5; done'
ExecStart=/usr/bin/jwm
END
