title: Reaches for cached domain credentials
description: >
    Opened the database in which SSSD, Samba or a like service keeps the password hashes of domain accounts.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1003.005]
falsepositives:
    - A backup of the system.
logsource: {product: linux, category: file_access}
detection:
    cache:
        TargetFilename|re:
            - '^/var/lib/(sss/db/cache_.*\.ldb|samba/(private/)?(secrets|passdb|winbindd_cache|netsamlogon_cache)\.tdb)$'
            - '^/var/opt/quest/vas/authcache/.'
    owner:
        Program|startswith: [sss, smbd, winbindd, samba]
    condition: cache and not owner
