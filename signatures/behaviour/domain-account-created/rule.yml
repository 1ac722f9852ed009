title: Creates an account in a domain
description: >
    Added a user to Active Directory, FreeIPA, Kerberos or an LDAP directory.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1136.002]
falsepositives:
    - A script that provisions users.
logsource: {product: linux, category: process_creation}
detection:
    samba:
        Program: samba-tool
        Args|re: 'user (create|add) '
    net:
        Program: net
        Args|re: '(ads|rpc) user add '
    ipa:
        Program: ipa
        Args|re: 'user-add '
    adcli:
        Program: adcli
        Args|re: 'create-user '
    kerberos:
        Program: [kadmin, kadmin.local]
        Args|re: 'addprinc|add_principal'
    ldap:
        Program: ldapadduser
    entry:
        Program: ldapadd
        Args|re: '(?i)user'
    condition: samba or net or ipa or adcli or kerberos or ldap or entry
