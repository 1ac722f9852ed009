title: Talks to a message broker
description: >
    Connected to an MQTT, AMQP or XMPP server, or ran a client of one.
author: Vivarium
level: low
tags: [attack.command-and-control, attack.t1071.005]
falsepositives:
    - Home automation and message queues.
logsource: {product: linux, category: network_flow}
detection:
    port:
        Protocol: tcp
        DestinationPort: [1883, 8883, 5222, 5671, 5672]
        Sent|gt: 0
    condition: port
---
title: Talks to a message broker
logsource: {product: linux, category: process_creation}
detection:
    client:
        Program: [mosquitto_sub, mosquitto_pub, amqp-consume, amqp-publish, sendxmpp]
    condition: client
