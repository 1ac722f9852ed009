"""Reads the files `stix` and `misp` strictly, and prints what the two libraries found in them."""

import json

import stix2
from pymisp import MISPEvent

with open("stix") as file:
    objects = stix2.parse(file.read(), allow_custom=False, version="2.1").objects
ids = {it.id for it in objects}
for it in objects:
    references = [it[name] for name in it if name.endswith("_ref")]
    references += [one for name in it if name.endswith("_refs") for one in it[name]]
    assert ids.issuperset(references), it
    if "created" not in it:
        assert type(it)(**{name: it[name] for name in it if name != "id"}).id == it.id, it

event = MISPEvent(strict_validation=True)
with open("misp") as file:
    event.load(file.read())
event.to_json()
attributes = event.attributes + [attribute for it in event.objects for attribute in it.attributes]
print(json.dumps({
    "patterns": [it.pattern for it in objects if it.type == "indicator"],
    "names": [it.name for it in objects if it.type == "malware"],
    "techniques": [it.external_references[0].external_id for it in objects if it.type == "attack-pattern"],
    "result": next(it.result for it in objects if it.type == "malware-analysis"),
    "to_ids": [attribute.value for attribute in attributes if attribute.to_ids],
}))
