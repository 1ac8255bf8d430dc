"""schemas.py SCHEMAS FOLDER...: validates every Scenekeep file in the folders."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator

schemas = {path.stem: json.loads(path.read_text()) for path in Path(sys.argv[1]).glob("*.json")}
for schema in schemas.values():
    Draft202012Validator.check_schema(schema)
validators = {name: Draft202012Validator(schema) for name, schema in schemas.items()}

seen = []
for folder in sys.argv[2:]:
    for path in sorted(Path(folder).rglob("*")):
        if path.is_file() and path.read_bytes().startswith(b'{\n  "format": "scenekeep.'):
            document = json.loads(path.read_text())
            kind = document["format"].removeprefix("scenekeep.")
            validators[kind].validate(document)
            assert not validators[kind].is_valid({**document, "version": "one"}), path
            seen.append(kind)

world = {"format": "scenekeep.world", "version": 1, "id": "8f3e0c52-57a1-4d0e-9c1b-6d2f0b7a3e11"}
for entity in [{}, {"id": "a", "components": {"transform": {"scale": [1, 2]}}}, {"id": "a", "visible": 1}]:
    assert not validators["world"].is_valid({**world, "entities": [entity]}), entity

edit = {"protocol": "scenekeep.edit", "version": 1, "operation": "edit", "changes": [{"path": "a", "delete": True}]}
validators["edit"].validate(edit)
assert not validators["edit"].is_valid({**edit, "lable": "x"})
protocol = schemas["protocol"]
deps = {part: Draft202012Validator({**protocol, "$ref": f"#/methods/deps/{part}"}) for part in ["params", "result"]}
deps["params"].validate({"users": True, "progress": True})
deps["result"].validate({"ok": True, "problems": [], "starts": ["a"], "files": {"a": {"uses": [], "missing": []}}})
assert not deps["params"].is_valid({"user": True}) and not deps["result"].is_valid({"ok": True, "problems": []})
assert {*seen, "edit", "protocol"} == set(schemas), set(schemas) - set(seen)
print(f"{len(seen)} files of {len(set(seen))} formats are valid by their schemas.")
