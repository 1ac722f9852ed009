#!/bin/sh
# Describes the machine for the asset register.
{
    hostnamectl
    for field in system-manufacturer system-product-name system-serial-number; do dmidecode -s $field; done
    echo "Virtualisation: $(systemd-detect-virt)"
    lscpu
    free -h
    lsblk -o NAME,SIZE,MODEL,SERIAL
    lspci
    ip -brief link
} > "/root/inventory-$(hostname).txt"
