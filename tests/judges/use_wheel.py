"""Uses the installed module in a folder that holds the courtyard. mypy checks this file against the module's types."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from pathlib import Path

import scenekeep


def refusal(work: Callable[[], object]) -> list[str]:
    try:
        work()
    except scenekeep.Error as error:
        assert error.problems[0].hint in str(error)
        return [problem.code for problem in error.problems]
    raise AssertionError("it was not refused")


project = Path("courtyard")
world, stone = project / "levels/main.world", project / "materials/stone.material"
polish = {"path": "../materials/stone.material", "patch": [{"op": "replace", "path": "/values/roughness", "value": 0.125}]}
assert scenekeep.check(project).ok and scenekeep.check(str(project), strict=True).files > 40
assert [problem.code for problem in scenekeep.check("absent").problems] == ["missing-file"]
assert scenekeep.pack(project, "1.0.skpack").files > 40
assert refusal(lambda: scenekeep.pack(project, "1.0.skpack")) == ["destination-exists"]
assert refusal(lambda: scenekeep.Session("absent.world")) == ["missing-file"]

notified: list[str] = []
with scenekeep.Session(world, on_notification=lambda method, _: notified.append(method)) as session:
    revision = session.change(polish, label="Polish").revision
    assert session.report().undo == ["Polish"] and "status" in notified
    assert refusal(lambda: session.undo(expected_revision=revision - 1)) == ["stale-revision"]
    assert any(material.values.get("roughness") == 0.125 for material in session.scene().materials)
    fountain = session.read("levels/main.world", entity="fountain", pointer="/components/landmark/surveyId")
    assert fountain.value == 9182379272246532361
    session.change({"path": "höhe 100%.txt", "revision": 0, "bytes": b"\xff\x00"})
assert "0.125" in stone.read_text() and (world.parent / "höhe 100%.txt").read_bytes() == b"\xff\x00"

unsaved = scenekeep.Session(world, autosave=False)
unsaved.change({**polish, "patch": [{"op": "add", "path": "/name", "value": "Never saved"}]})
assert refusal(unsaved.end) and "Never saved" not in stone.read_text()

patch = scenekeep.pack(project, "1.1.skpack", bases="1.0.skpack")
assert patch.base is not None and Path("1.1.skpack").stat().st_size < 4096
with scenekeep.Session() as session:
    file = session.cat(Path("1.1.skpack"), "materials/stone.material", bases=["1.0.skpack"]).file
    assert file is not None and file.bytes == stone.read_bytes()

report = scenekeep.convert(world, "web.glb", target="web").report
assert report is not None and report.after.bytes == Path("web.glb").stat().st_size < report.before.bytes

# A Ctrl-C that the program catches, and a forked child, leave a session alone.
os.setpgid(0, 0)
signal.signal(signal.SIGINT, lambda *_: None)
with scenekeep.Session(world) as session:
    os.killpg(0, signal.SIGINT)
    child = multiprocessing.get_context("fork").Process(target=time.sleep, args=[60], daemon=True)
    child.start()
    time.sleep(0.5)
    assert session.status().opened == "levels/main.world"
assert child.is_alive()
