#!/usr/bin/env python3
"""Convert an INI file to JSON."""
import configparser
import json
import sys

EXAMPLE = "[server]\nhost = app.corp.example\nport = 8080\n[features]\nsearch = yes\n"


def typed(value):
    if value.isdigit():
        return int(value)
    return {"yes": True, "no": False}.get(value.lower(), value)


parser = configparser.ConfigParser()
try:
    if len(sys.argv) > 1:
        with open(sys.argv[1]) as f:
            parser.read_file(f)
    else:
        parser.read_string(EXAMPLE)
except (OSError, configparser.Error) as err:
    sys.exit(f"error: {err}")
print(json.dumps({s: {k: typed(v) for k, v in parser[s].items()} for s in parser.sections()}, indent=2))
