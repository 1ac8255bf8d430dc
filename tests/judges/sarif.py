"""sarif.py SCHEMA LOG...: validates SARIF logs."""

import json
import sys
from pathlib import Path

from jsonschema.validators import validator_for

schema = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8-sig"))
validator = validator_for(schema)(schema)
results = 0
for path in sys.argv[2:]:
    log = json.loads(Path(path).read_text())
    validator.validate(log)
    assert not validator.is_valid({**log, "runs": [{**log["runs"][0], "columnKind": "bytes"}]})
    results += len(log["runs"][0]["results"])
assert results >= 2
print(f"{len(sys.argv) - 2} SARIF logs, with {results} results, are valid.")
