#!/bin/bash
# Days until our certificates expire.
warn=${WARN_DAYS:-21}
hosts=("$@")
(( ${#hosts[@]} )) || hosts=(www.shop.example mail.shop.example)

end_date() {
    timeout 10 openssl s_client -connect "$1:443" -servername "$1" < /dev/null 2>/dev/null |
        openssl x509 -noout -enddate 2>/dev/null | cut -d= -f2
}

for h in "${hosts[@]}"; do
    end=$(end_date "$h")
    if [[ -z $end ]]; then
        echo "$h: no certificate received"
        continue
    fi
    days=$(( ($(date -d "$end" +%s) - $(date +%s)) / 86400 ))
    if (( days < warn )); then
        echo "$h: RENEW, $days days left"
    else
        echo "$h: fine, $days days left"
    fi
done
