"""Checks an OTLP file against the schema's rules, and prints each profile's self costs as JSON."""

import json
import sys
from collections import Counter
from pathlib import Path

from opentelemetry.proto.profiles.v1development.profiles_pb2 import ProfilesData

data = ProfilesData.FromString(Path(sys.argv[1]).read_bytes())
dictionary = data.dictionary
tables = {field.name: getattr(dictionary, field.name) for field in dictionary.DESCRIPTOR.fields}
used = {name: {0} for name in tables}


def table_of(field):
    if field.endswith("_strindex"):
        return "string_table"
    kind, _, ending = field.rpartition("_")
    return f"{kind}_table" if ending in ("index", "indices") else None


def follow_references(message):
    for field, value in message.ListFields():
        values = list(value) if field.is_repeated else [value]
        if table := table_of(field.name):
            assert all(0 <= index < len(tables[table]) for index in values), field.name
            used[table].update(values)
        if field.name == "attribute_indices":
            keys = [dictionary.attribute_table[index].key_strindex for index in values]
            assert len(set(keys)) == len(keys), "an attribute's key is repeated"
        if field.message_type:
            for inner in values:
                follow_references(inner)


follow_references(data)
for name, table in tables.items():
    entries = [entry if name == "string_table" else entry.SerializeToString() for entry in table]
    assert entries and not entries[0], f"{name} does not start with the zero value"
    assert len(set(entries)) == len(entries), f"{name} has duplicates"
    assert len(used[name]) == len(entries), f"{name} has orphans"

strings = dictionary.string_table
report = []
for resource in data.resource_profiles:
    for profile in (profile for scope in resource.scope_profiles for profile in scope.profiles):
        times = range(profile.time_unix_nano, profile.time_unix_nano + profile.duration_nano)
        costs = Counter()
        for sample in profile.samples:
            assert sample.values and len(sample.timestamps_unix_nano) in (0, len(sample.values))
            assert all(time in times for time in sample.timestamps_unix_nano)
            stack = dictionary.stack_table[sample.stack_index]
            leaf = dictionary.location_table[stack.location_indices[0]]
            function = dictionary.function_table[leaf.lines[0].function_index]
            costs[strings[function.name_strindex]] += sum(sample.values)
        kind = profile.sample_type
        report.append(
            {"name": strings[kind.type_strindex], "unit": strings[kind.unit_strindex], "self": costs}
        )
print(json.dumps(report))
