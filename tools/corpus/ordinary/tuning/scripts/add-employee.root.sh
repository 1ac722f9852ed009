#!/bin/bash
# Creates a new colleague's account, with a key and a first password.
set -euo pipefail
user=trainee
groupadd -f developers
useradd -m -s /bin/bash -G developers "$user"
password=$(openssl rand -base64 12)
echo "$user:$password" | chpasswd
chage -d 0 "$user"
install -d -m 700 -o "$user" -g "$user" "/home/$user/.ssh"
ssh-keygen -q -t ed25519 -N '' -C "$user@example.com" -f "/root/$user-key"
install -m 600 -o "$user" -g "$user" "/root/$user-key.pub" "/home/$user/.ssh/authorized_keys"
echo "First password of $user: $password"
