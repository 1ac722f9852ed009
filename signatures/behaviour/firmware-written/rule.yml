title: Writes to firmware
description: >
    Flashed a chip or a drive, or wrote or deleted the firmware's variables.
author: Vivarium
level: medium
tags: [attack.impact, attack.t1495]
falsepositives:
    - A firmware update.
logsource: {product: linux, category: process_creation}
detection:
    flash:
        Program: flashrom
        Args|re: '(^| )(-w|-E|--write|--erase)\b'
    erase:
        Program: [flash_erase, flash_eraseall, flashcp, nandwrite]
    drive:
        Program: [hdparm, nvme]
        Args|re: 'fwdownload|fw-download'
    card:
        Program: ethtool
        Args|re: '^(-E|-f|--flash|--change-eeprom) '
    condition: flash or erase or drive or card
---
title: Writes to firmware
logsource: {product: linux, category: file_event}
detection:
    variable:
        TargetFilename: '/sys/firmware/efi/efivars/*'
    condition: variable
---
title: Writes to firmware
logsource: {product: linux, category: file_delete}
detection:
    variable:
        TargetFilename: '/sys/firmware/efi/efivars/*'
    condition: variable
