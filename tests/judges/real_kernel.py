"""real_kernel.py TRIAL SCRATCH: puts a save of the town through one kind of disaster on the real kernel.

Under strace, the save is killed after each call that changes the disk, and gets an I/O error at each call but close and fcntl.
A power cut is a copy of a mounted ext4, XFS or btrfs image, which shows what was never written but not how a drive may
reorder writes. With the syncs faked, the same trial sees the save lost.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

PROGRAM = os.environ["SCENEKEEP"]
TOWN = Path(os.environ["SCENEKEEP_CORPUS"]) / "town"
SCRATCH = Path(sys.argv[2])
DIRECTIONS = ["finish", "rollback"]
# Every call that names a file or a descriptor.
FILE_CALLS = "%file,%desc"
CHANGES = {"mkdir", "write", "linkat", "rename", "renameat2", "unlink", "fsync", "syncfs", "fchmod", "utimensat"}
# These touch no file of a save. Only a slow run makes an ioctl, to ask whether it can draw a progress bar.
UNRELATED = {"", "clone", "clone3", "mmap", "ioctl"}
# These leave the disk as it was. So does `openat`, unless it creates a file.
READS = re.compile(
    r"(statx|newfstatat|getdents64|p?read(64)?|readlink|lseek|close|fcntl|\w*(get|list)xattr)\(|openat\((?!.*O_CREAT)"
)
# With no threads the program makes its calls in one order, so each can be picked out by its number.
ONE_THREAD = ["-e", "inject=clone,clone3:error=EAGAIN"]


def envelope(*changes):
    return json.dumps({"protocol": "scenekeep.edit", "version": 1, "operation": "edit", "changes": changes})


def rename(path, name):
    return {"path": path, "patch": [{"op": "replace", "path": "/name", "value": name}]}


EDITS = SCRATCH / "edits.json"
EDITS.write_text(
    envelope(
        rename("main.world", "High street"),
        rename("../materials/brick.material", "Red brick"),
        {"path": "../notes/todo.txt", "revision": 0, "source": "Add a bakery\n"},
        {"path": "../textures/unused.png", "delete": True},
    )
)


def run(*words, check=True, **options):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, check=False, **options)
    assert not check or done.returncode == 0, (words, done.stdout, done.stderr)
    return done


def edit(project, *wrapper):
    return run(*wrapper, PROGRAM, "edit", project / "levels/main.world", EDITS, "--json", check=False)


def traced(*options):
    return ["strace", "-qq", "-o", SCRATCH / "trace", "-e", f"trace={FILE_CALLS},clone,clone3", *ONE_THREAD, *options]


def files(project):
    """The project's own files. Backups are left to the simulator, which judges them too."""
    paths = (Path(folder, name) for folder, _, names in os.walk(project) if ".scenekeep" not in folder for name in names)
    return {str(path.relative_to(project)): path.read_bytes() for path in paths if path.suffix != ".bak"}


def copy(source, destination, link=True):
    shutil.rmtree(destination, ignore_errors=True)
    run("cp", "-al" if link else "-a", source, destination)
    return destination


# The models play no part in a save, so those that the world does not use are left out.
PRISTINE = SCRATCH / "pristine"
used = {*(TOWN.parent / "town-export.txt").read_text().splitlines()}
for path, content in files(TOWN).items():
    if path in used or not path.startswith("models/"):
        (PRISTINE / path).parent.mkdir(parents=True, exist_ok=True)
        (PRISTINE / path).write_bytes(content)
OLD = files(PRISTINE)
assert edit(copy(PRISTINE, SCRATCH / "saved"), *traced()).returncode == 0
NEW = files(SCRATCH / "saved")
assert len({*OLD.items()} ^ {*NEW.items()}) == 6

lines = (SCRATCH / "trace").read_text().splitlines()
seen = Counter()
CALLS = []
# A kill at any other call leaves what a kill at the one before it does.
AFTER_A_CHANGE = []
has_changed = True
for line in lines:
    name = re.match(r"\w*", line)[0]
    seen[name] += 1
    if name not in UNRELATED and (CALLS or "/saved" in line and name != "execve"):
        CALLS.append((name, seen[name]))
        if has_changed:
            AFTER_A_CHANGE.append(CALLS[-1])
        has_changed = not READS.match(line)


def judge(project, context, must_be=None):
    """Each file is whole as it is, and recovery either way leaves all old or all new. Gives the sides reached."""
    found = files(project)
    for path in {*OLD, *NEW, *found}:
        assert found.get(path) in (OLD.get(path), NEW.get(path)), f"{context}: {path} is not whole"
    sides = []
    for direction in DIRECTIONS:
        recovered = copy(project, project.with_name("recovered"))
        run(PROGRAM, "recover", recovered, direction)
        after = files(recovered)
        sides.append("new" if after == NEW else "old" if after == OLD else "mixed")
        assert sides[-1] in ([must_be] if must_be else ["old", "new"]), f"{context}: {direction} left it {sides[-1]}"
        assert not [*recovered.glob(".scenekeep/journal/*")], f"{context}: {direction} left litter"
    return ("torn" if found not in (OLD, NEW) else "whole", *sides)


def reported(done):
    """The side that the program's own report commits it to."""
    assert done.returncode in (0, 1), done
    if not done.stdout:
        return None
    report = json.loads(done.stdout)
    return "new" if report["ok"] else None if report["problems"][0]["code"] == "save-interrupted" else "old"


def kills():
    outcomes = Counter()
    for name, number in AFTER_A_CHANGE:
        project = copy(PRISTINE, SCRATCH / "project")
        assert edit(project, *traced("-e", f"inject={name}:signal=KILL:when={number}")).returncode == -9, (name, number)
        outcomes[judge(project, f"killed at {name} {number}")] += 1
    assert outcomes["torn", "new", "old"], outcomes
    print(f"Killed after each of {len(AFTER_A_CHANGE)} changes, and recovered both ways: none lost. {dict(outcomes)}")


def errors():
    sides = Counter()
    # The standard library treats a failure to close, or to query a descriptor, as a bug and aborts.
    calls = [call for call in CALLS if call[0] not in ("close", "fcntl")]
    for name, number in calls:
        project = copy(PRISTINE, SCRATCH / "project")
        side = reported(edit(project, *traced("-e", f"inject={name}:error=EIO:when={number}")))
        judge(project, f"EIO at {name} {number}", side)
        sides[side or "interrupted"] += 1
    assert len(sides) == 3, sides
    print(f"An I/O error at each of {len(calls)} calls: none lost, and each report was true. {dict(sides)}")


@contextmanager
def mounted(*words):
    point = SCRATCH / "mount"
    point.mkdir(exist_ok=True)
    run("mount", *words, point)
    try:
        yield point
    finally:
        run("umount", point)


def fill(point, spare_pages):
    with open(point / "filler", "wb", buffering=0) as filler:
        try:
            while True:
                filler.write(bytes(4096))
        except OSError:
            filler.truncate(max(0, filler.tell() - 4096 * spare_pages))


def full_disk():
    refusals = 0
    with mounted("-t", "tmpfs", "-o", "size=8m", "tmpfs") as point:
        for spare in range(64):
            (point / "filler").unlink(missing_ok=True)
            project = copy(PRISTINE, point / "project", link=False)
            fill(point, spare)
            done = edit(project)
            if done.returncode == 0:
                break
            problem = json.loads(done.stdout)["problems"][0]
            assert problem["code"] == "io" and "the disk is full" in problem["message"], problem
            assert files(project) == OLD and not [*project.glob(".scenekeep/journal/*")]
            refusals += 1
        assert refusals > 2 and files(project) == NEW

        recoveries = 0
        for (name, number), direction in ((call, way) for call in CALLS if call[0] in CHANGES for way in DIRECTIONS):
            (point / "filler").unlink()
            project = copy(PRISTINE, point / "project", link=False)
            edit(project, *traced("-e", f"inject={name}:signal=KILL:when={number}"))
            fill(point, 0)
            run(PROGRAM, "recover", project, direction)
            assert files(project) in (OLD, NEW), (name, number, direction)
            recoveries += 1

        (point / "filler").unlink()
        fill(point, 100)
        assert "the disk is full" in run(PROGRAM, "export", project, point / "out", check=False).stderr
        assert sorted(os.listdir(point)) == ["filler", "project"]
    print(f"A full disk refused {refusals} saves with every file whole, and {recoveries} recoveries needed no space.")


def power_cuts():
    base, live, cut = (SCRATCH / f"{name}.img" for name in ["base", "live", "cut"])

    @contextmanager
    def after_cut(work, commit_metadata):
        """A copy of the image, taken while it is mounted and quiet, is what a power cut would leave."""
        run("cp", "--sparse=always", base, live)
        with mounted("-o", "loop", live) as point:
            result = work(point)
            if commit_metadata:
                # Another program's sync can carry our names to the disk without our data.
                run("dd", "if=/dev/zero", f"of={point}/other", "count=1", "conv=fsync")
            run("cp", "--sparse=always", live, cut)
        with mounted("-o", "loop", cut) as point:
            yield point, result

    for system, size in [("ext4", "32M"), ("xfs", "300M"), ("btrfs", "128M")]:
        live.unlink(missing_ok=True)
        run("truncate", "-s", size, live)
        run(f"mkfs.{system}", "-q", live)
        with mounted("-o", "loop", live) as point:
            copy(PRISTINE, point / "project", link=False)
        run("cp", "--sparse=always", live, base)

        outcomes = Counter()
        for call in [*(call for call in CALLS if call[0] in CHANGES), None]:
            wrapper = traced("-e", f"inject={call[0]}:signal=KILL:when={call[1]}") if call else []
            for commit in [False, True]:
                with after_cut(lambda point, wrapper=wrapper: edit(point / "project", *wrapper), commit) as (point, done):
                    assert done.returncode == (-9 if call else 0)
                    outcomes[judge(point / "project", f"{system}, cut at {call}", None if call else "new")] += 1

        with after_cut(lambda point: run(PROGRAM, "export", point / "project", point / "out"), False) as (point, _):
            run(PROGRAM, "verify", point / "out")

        # With its syncs faked, a save that was reported done must be seen to be lost.
        faked = traced("-e", "inject=fsync,syncfs:retval=0")
        with after_cut(lambda point, faked=faked: edit(point / "project", *faked), False) as (point, done):
            assert done.returncode == 0 and files(point / "project") != NEW, f"{system}: the cut can't see a missing sync"
        print(f"{system}: {outcomes.total() + 1} power cuts, none lost. {dict(outcomes)}")


def rivals():
    project = copy(PRISTINE, SCRATCH / "project")
    outcomes = Counter()
    for turn in range(60):
        names = [f"{who} {turn}" for who in "AB"]
        for name in names:
            (SCRATCH / name).write_text(envelope(rename("main.world", name), rename("../materials/brick.material", name)))
        commands = [["edit", project / "levels/main.world", SCRATCH / name] for name in names]
        commands.append(["export", project, SCRATCH / f"out{turn}"])
        started = [subprocess.Popen([PROGRAM, *words, "--json"], stdout=subprocess.PIPE) for words in commands]
        *saves, export = [json.loads(process.communicate()[0]) for process in started]
        for report in [*saves, export]:
            assert report["ok"] or {problem["code"] for problem in report["problems"]} == {"conflict"}, report

        def names_in(folder):
            return {json.loads((folder / path).read_text())["name"] for path in ["levels/main.world", "materials/brick.material"]}

        (winner,) = names_in(project)
        assert saves[names.index(winner)]["ok"]
        assert not export["ok"] or turn == 0 or len(names_in(SCRATCH / f"out{turn}")) == 1
        shutil.rmtree(SCRATCH / f"out{turn}", ignore_errors=True)
        outcomes["one refused" if not all(save["ok"] for save in saves) else "one after the other"] += 1
    assert outcomes["one refused"], outcomes
    print(f"Two saves and an export at once, 60 times: never a mixture. {dict(outcomes)}")


def unprivileged():
    """The superuser may write anywhere, so permissions are only real for somebody else."""
    SCRATCH.chmod(0o755)
    program = shutil.copy(PROGRAM, SCRATCH / "scenekeep")

    def attempt(prepare):
        project = copy(PRISTINE, SCRATCH / "project", link=False)
        run("chown", "-R", "65534:65534", project)
        prepare(project)
        words = [program, "edit", project / "levels/main.world", EDITS, "--json"]
        return project, json.loads(run(*words, check=False, user=65534, group=65534, extra_groups=[]).stdout)

    for path, prepare in [
        ("materials/brick.material", lambda project: (project / "materials/brick.material").chmod(0o444)),
        ("materials", lambda project: (project / "materials").chmod(0o555)),
        ("materials", lambda project: os.chown(project / "materials", 0, 0)),
        (".scenekeep", lambda project: project.chmod(0o555)),
    ]:
        project, report = attempt(prepare)
        assert [(problem["code"], problem["path"]) for problem in report["problems"]] == [("io", path)], report
        assert files(project) == OLD
    project, report = attempt(lambda project: (project / "levels/main.world").chmod(0o750))
    assert report["ok"] and (project / "levels/main.world").stat().st_mode & 0o777 == 0o750

    project = copy(PRISTINE, SCRATCH / "project", link=False)
    os.chown(project / "levels/main.world", 65534, 65534)
    assert edit(project).returncode == 0 and (project / "levels/main.world").stat().st_uid == 65534
    print("Read-only files and folders are refused with nothing changed, and modes and owners survive a save.")


{trial.__name__: trial for trial in [kills, errors, full_disk, power_cuts, rivals, unprivileged]}[sys.argv[1]]()
