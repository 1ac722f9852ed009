#!/usr/bin/env python3
"""Check the links on a page."""
import sys
import urllib.parse
import urllib.request
from html.parser import HTMLParser


class Links(HTMLParser):
    found = []

    def handle_starttag(self, tag, attrs):
        if tag == "a" and dict(attrs).get("href"):
            self.found.append(dict(attrs)["href"])


def get(url):
    try:
        with urllib.request.urlopen(url, timeout=8) as reply:
            return reply.status, reply.read(200000).decode(errors="replace")
    except (OSError, ValueError) as err:
        return err, ""


start = sys.argv[1] if len(sys.argv) > 1 else "http://www.shop.example/"
status, page = get(start)
print(status, start)
links = Links()
links.feed(page)
for href in links.found[:10]:
    target = urllib.parse.urljoin(start, href)
    if target.startswith(start):
        print(get(target)[0], target)
