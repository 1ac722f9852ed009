title: Asks about wireless networks
description: >
    Listed wireless networks, or opened their saved settings.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1016.002]
falsepositives:
    - Network managers and status bars.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [iwconfig, iwlist, iwgetid]
    query:
        Program: [iw, iwctl, wpa_cli]
        Args|contains: [scan, link, info, list_networks, get-networks, known-networks]
    manager:
        Program: nmcli
        Args|contains: [wifi, wireless]
    condition: tool or query or manager
---
title: Asks about wireless networks
logsource: {product: linux, category: file_access}
detection:
    saved:
        TargetFilename|startswith: [/etc/NetworkManager/system-connections, /etc/wpa_supplicant, /var/lib/iwd,
            /etc/sysconfig/network-scripts/keys-]
    kernel:
        TargetFilename: '/proc/*net/wireless'
    condition: saved or kernel
