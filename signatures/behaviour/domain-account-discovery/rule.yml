title: Lists a domain's accounts
description: >
    Asked a directory server for its users.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1087.002]
falsepositives:
    - Administration of a machine that is joined to a domain.
logsource: {product: linux, category: process_creation}
detection:
    ldap:
        Program: ldapsearch
        Args|re: '(?i)object(class|category)=(user|\w*person|posixaccount)|ou=(users|people)|samaccountname|\(uid='
    winbind:
        Program: wbinfo
        Args|re: '(^| )(-u|--domain-users|--user-info)'
    others:
        Program: [net, rpcclient, ipa, samba-tool, kerbrute]
        Args|re: '\b((ads|rpc) user( -|$)|enumdomusers|user-(find|show)|user list|userenum)'
    scripts:
        Program: [GetADUsers.py, impacket-GetADUsers, ldapdomaindump, bloodhound-python]
    any_search:
        Program: ldapsearch
        Args|re: '(?i)\bdc='
    other_kind:
        Args|re: '(?i)object(class|category)=((posix)?group|computer|iphost)|ou=(groups|computers|hosts)|^-VV?$'
    yellow_pages:
        Program: [ypcat, ypmatch]
        Args|contains: passwd
    condition: ldap or winbind or others or scripts or (any_search and not other_kind) or yellow_pages
