#!/bin/sh
# Shows the records that the delivery of our mail depends on.
for domain in corp.example project.example shop.example; do
    echo "== $domain"
    host -t MX "$domain"
    host -t TXT "$domain"
    host -t TXT "_dmarc.$domain"
    host -t TXT "mail._domainkey.$domain"
done
