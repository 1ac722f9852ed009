title: Reads the clipboard
description: >
    Asked the desktop for what the user last copied.
author: Vivarium
level: low
tags: [attack.collection, attack.t1115]
falsepositives:
    - Clipboard managers and editors.
logsource: {product: linux, category: process_creation}
detection:
    xclip:
        Program: xclip
        Args|re: '(^| )-o(ut)?( |$)'
    xsel:
        Program: xsel
        Args|re: '(^| )(-[bp]?o[bp]?|--output)( |$)'
    tool:
        Program: [wl-paste, pbpaste]
    library:
        Program|startswith: python
        Args|contains: [clipboard_get, pyperclip.paste]
    condition: xclip or xsel or tool or library
