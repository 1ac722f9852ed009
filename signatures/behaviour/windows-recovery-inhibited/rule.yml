title: Removes Windows's means of recovery
description: >
    Asked for shadow copies or backups to be deleted, or for recovery at boot to be turned off.
author: Vivarium
level: high
tags: [attack.impact, attack.t1490]
falsepositives:
    - An administrator who frees disk space.
logsource: {product: windows, category: process_creation}
detection:
    removal:
        CommandLine|re: '(?i)\b(vssadmin\S*\s+(delete\s+shadows|resize\s+shadowstorage)|wmic\S*\s.*shadowcopy\s.*delete|wbadmin\S*\s+delete|bcdedit\S*\s.*(recoveryenabled\s+no|ignoreallfailures))'
    condition: removal
