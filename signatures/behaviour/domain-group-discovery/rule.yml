title: Lists a domain's groups
description: >
    Asked a directory server for groups or their members.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1069.002]
falsepositives:
    - Administration of a machine that is joined to a domain.
logsource: {product: linux, category: process_creation}
detection:
    ldap:
        Program: ldapsearch
        Args|re: '(?i)object(class|category)=(posix)?group|ou=groups|memberof|domain admins'
    winbind:
        Program: wbinfo
        Args|re: '(^| )(-g|--domain-groups|--group-info)'
    others:
        Program: [net, rpcclient, ipa, samba-tool]
        Args|re: '\b((ads|rpc) group|enumdomgroups|group-(find|show)|group list)'
    yellow_pages:
        Program: [ypcat, ypmatch]
        Args|contains: group
    names:
        Program: getent
        Args|re: '(?i)^netgroup|^group .*(domain |@)'
    condition: ldap or winbind or others or yellow_pages or names
