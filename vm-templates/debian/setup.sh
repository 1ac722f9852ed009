#!/bin/sh
# Runs once inside the new root, after its packages are installed. $1 is the ordinary user.
set -eu
user=$1

useradd --create-home --shell /bin/bash --uid 1000 --groups sudo "$user"
echo "$user ALL=(ALL:ALL) NOPASSWD: ALL" > "/etc/sudoers.d/$user"
chmod 0440 "/etc/sudoers.d/$user"
for folder in Desktop Documents Downloads; do
    install -d -o "$user" -g "$user" "/home/$user/$folder"
done

# These four are copies of the host's until they are replaced here.
echo workstation > /etc/hostname
printf '127.0.0.1 localhost\n127.0.1.1 workstation\n::1 localhost ip6-localhost\n' > /etc/hosts
printf 'nameserver 192.168.1.1\noptions timeout:2\n' > /etc/resolv.conf
echo 'deb http://deb.debian.org/debian bookworm main' > /etc/apt/sources.list
rm -f /etc/apt/apt.conf.d/99mmdebstrap /etc/apt/sources.list.d/*

echo '/dev/sda / ext4 defaults,noatime 0 0' > /etc/fstab
echo 'precedence ::ffff:0:0/96 100' >> /etc/gai.conf
echo 'LANG=C.UTF-8' > /etc/default/locale
systemd-machine-id-setup

# Whatever systemd or cron starts during a run is put down to the sample, so neither may have work of its own.
for timer in /lib/systemd/system/*.timer; do
    systemctl mask "$(basename "$timer")"
done
systemctl mask serial-getty@ttyS0.service systemd-pstore.service e2scrub_reap.service getty-static.service
sed -i '/run-parts/d' /etc/crontab
rm -f /etc/cron.d/e2scrub_all

# Fixed addresses and neighbours keep the guest off the wire until a sample speaks.
cat > /etc/sysctl.d/60-network.conf <<'END'
net.ipv6.conf.eth0.accept_ra = 0
net.ipv6.conf.eth0.accept_dad = 0
net.ipv4.ping_group_range = 0 2147483647
END
cat > /etc/network.conf <<'END'
link set eth0 up
address add 192.168.1.23/24 broadcast + dev eth0
address add 2001:db8:0:1::23/64 dev eth0 nodad
neighbour add 192.168.1.1 lladdr 3c:37:86:5e:10:01 dev eth0 nud permanent
neighbour add 2001:db8:0:1::1 lladdr 3c:37:86:5e:10:01 dev eth0 nud permanent
route add default via 192.168.1.1
route add ::/0 via 2001:db8:0:1::1
END
cat > /etc/systemd/system/networking.service <<'END'
[Unit]
Description=Raise network interfaces
After=systemd-sysctl.service

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/ip -batch /etc/network.conf

[Install]
WantedBy=multi-user.target
END
systemctl enable networking.service
