title: Lists the open windows
description: >
    Asked the desktop which windows are open, or which is in front.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1010]
falsepositives:
    - Desktop automation and time trackers.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [xlsclients, xwininfo, lsw]
    manager:
        Program: wmctrl
        Args|re: '(^| )-\w*l'
    automation:
        Program: [xdotool, kdotool]
        Args|contains: [search, getactivewindow, getwindowname, getwindowfocus]
    properties:
        Program: xprop
        Args|contains: [_NET_CLIENT_LIST, _NET_ACTIVE_WINDOW, WM_NAME, WM_CLASS]
    wayland:
        Program: [swaymsg, i3-msg, hyprctl]
        Args|contains: [get_tree, clients]
    condition: tool or manager or automation or properties or wayland
