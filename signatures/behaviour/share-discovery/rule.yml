title: Looks for shared folders
description: >
    Asked which folders this or another machine shares over SMB or NFS.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1135]
falsepositives:
    - Administration of file servers.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [showmount, smbtree, smbstatus, smbmap, enum4linux, enum4linux-ng, findsmb, testparm, nfsstat]
    samba:
        Program: smbclient
        Args|re: '(^| )(-[a-zA-Z]*L|--list)'
    rpc:
        Program: [net, rpcclient]
        Args|re: '\b(share( list| -|$)|usershare (list|info)|netshareenum)'
    exports:
        Program: exportfs
        Args|re: '^(-[vs])?$'
    mounted:
        Program: [findmnt, df, mount]
        Args|re: '-a?t ?(nfs4?|cifs|smb\w*)(,\w+)*$'
    filter:
        Program: [grep, egrep]
        Args|re: '(^|[ (|])(nfs4?|cifs|smbfs)([ )|]|$)'
    scan:
        Program: nmap
        Args|re: 'smb-enum-shares|nfs-(showmount|ls)'
    condition: tool or samba or rpc or exports or mounted or filter or scan
---
title: Looks for shared folders
logsource: {product: linux, category: file_access}
detection:
    settings:
        TargetFilename: [/etc/exports, /etc/samba/smb.conf, /var/lib/nfs/etab, '/etc/exports.d/*',
            '/proc/fs/nfs*/exports', '/var/lib/samba/usershares*', /etc/auto.master]
    condition: settings
