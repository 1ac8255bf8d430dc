"""Judges a merge driver on real Godot scenes: godot_merges.py CORPUS [--at-least N] [--survey] -- COMMAND...

The command gets BASE OURS THEIRS and replaces OURS. A scene is read as a set of facts, in which a resource is known by its path
or by who uses it, and never by its id. A clean result must have each fact as the side that changed it has it. It shares no code
with Scenekeep.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

STRING = r'"(?:[^"\\]|\\.)*"'
TOKEN = re.compile(rf"{STRING}|[][(){{}}]|\s|[^][(){{}}\"\s]+", re.S)
USE = re.compile(rf'(Ext|Sub)Resource\(\s*"?([^")\s]+)"?\s*\)|{STRING}', re.S)
CONFLICT = re.compile(r"^<{7}[^\n]*\n(.*?)^={7}\n(.*?)^>{7}[^\n]*\n", re.S | re.M)
# Godot works these out by itself. What `index` stands for is judged as the order of siblings.
DERIVED = {"id", "load_steps", "unique_id", "index", "name", "parent", "parent_id_path", "from_uid_path", "to_uid_path"}

Facts = dict[tuple[str, ...], str]


@dataclass
class Section:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    properties: dict[str, str] = field(default_factory=dict)

    def text(self, key: str) -> str:
        return self.attributes.get(key, "").strip('"')

    def path(self) -> str:
        parent = self.text("parent")
        return {"": ".", ".": self.text("name")}.get(parent, f"{parent}/{self.text('name')}")


def split(text: str, separators: str) -> Iterator[str]:
    """Cuts text at the separators that are outside brackets and strings."""
    depth, part = 0, ""
    for token in TOKEN.findall(text):
        depth += (token in "[({") - (token in "])}")
        if depth == 0 and token in separators:
            yield part
            part = ""
        else:
            part += token
    if depth:
        raise ValueError("a bracket is not closed")
    yield part


def parse(text: str) -> list[Section]:
    sections: list[Section] = []
    for line in filter(None, map(str.strip, split(text, "\n"))):
        if line.startswith("["):
            tag, *attributes = filter(None, split(re.sub(r"= +", "=", line[1:-1]), " \n"))
            sections.append(Section(tag, dict(attribute.split("=", 1) for attribute in attributes)))
        else:
            key, value = line.split(" = ", 1)
            sections[-1].properties[key] = value
    return sections


def flaws(text: str) -> set[str]:
    """What would keep Godot from loading the scene as it was meant."""
    try:
        sections = parse(text)
    except (ValueError, IndexError) as error:
        return {f"unreadable: {error}"}
    found, declared = set(), set()
    nodes: dict[str, bool] = {}

    def is_missing(path: str) -> bool:
        above = path
        while above not in nodes and above != ".":
            above = above.rpartition("/")[0] or "."
        return above != path and not nodes.get(above)

    for section in sections:
        for value in [*section.attributes.values(), *section.properties.values()]:
            found |= {f"undeclared id {use}" for use in USE.findall(value) if use[0] and use not in declared}
        if section.tag.endswith("_resource") and "id" in section.attributes:
            key = (section.tag[:3].title(), section.text("id"))
            found |= {f"repeated id {key}"} if key in declared else set()
            declared.add(key)
        found |= {
            f"no node {section.text(key)}"
            for key in ("parent", "from", "to")
            if section.text(key) and is_missing(section.text(key))
        }
        if section.tag == "node":
            found |= {f"repeated node {section.path()}"} if section.path() in nodes else set()
            nodes[section.path()] = (
                "instance" in section.attributes or "type" not in section.attributes or nodes.get(section.text("parent"), False)
            )
    return found


def facts_of(text: str, moves: dict[str, str]) -> Facts:
    """`moves` gives the old path of each file that has a new one."""
    sections = parse(text)
    resources = {(section.tag[:3].title(), section.text("id")): section for section in sections if "id" in section.attributes}
    facts: Facts = {}

    def add_value(place: tuple[str, ...], value: str) -> None:
        count = 0

        def resolve(use: re.Match[str]) -> str:
            nonlocal count
            resource = resources.get((use[1], use[2]))
            if not resource:
                return use[0]
            if use[1] == "Ext":
                path = moves.get(resource.text("path"), resource.text("path"))
                facts.update({("file", path, key): resource.text(key) for key in ("path", "uid") if resource.text(key)})
                return f"<{path}>"
            count += 1
            add_section((*place, resource.text("resource_name") or str(count)), resource)
            return "<resource>"

        if value.startswith("[ {\n") and '"name": ' in value:
            for entry in value[4:-4].split("\n}, {\n"):
                add_value((*place, re.findall(rf'"name": ({STRING})', entry)[0]), f"{{\n{entry}\n}}")
        elif value.startswith("{\n") and "Resource(" in value:
            for entry in re.split(r',\n(?=&?"[^"\n]*": )', value[2:-2]):
                key, _, inner = entry.partition(": ")
                add_value((*place, key.lstrip("&")), inner)
        elif place[-1] in ("groups", "node_paths"):
            facts.update({(*place, name): "" for name in re.findall(STRING, value)})
        else:
            facts[place] = USE.sub(resolve, value)

    def add_section(place: tuple[str, ...], section: Section) -> None:
        facts[place] = ""
        for key, value in section.attributes.items():
            if key not in DERIVED:
                add_value((*place, "tag", key), value)
        for key, value in section.properties.items():
            track = re.match(r"tracks/\d+/", key)
            add_value((*place, section.properties[f"{track[0]}path"], key[track.end() :]) if track else (*place, key), value)

    for section in sections:
        if section.tag == "node":
            add_section(("node", section.path()), section)
            facts["node", section.path(), "name"] = section.text("name")
        elif "id" not in section.attributes:
            add_section((section.tag, *map(section.text, ("signal", "from", "to", "method", "path"))), section)
    return facts


def moved_files(base: str, sides: list[str]) -> dict[str, str]:
    """A file moved if its uid is at a new path. With no uid to compare, its id must have stayed."""
    old = [section for section in parse(base) if section.tag == "ext_resource"]
    moves = {}
    for side in sides:
        new = {section.text("path"): section for section in parse(side) if section.tag == "ext_resource"}
        for before in (section for section in old if section.text("path") not in new):
            for path, after in new.items():
                key = "uid" if before.text("uid") and after.text("uid") else "id"
                is_counted = before.text(key).isdigit() and Path(path).name.lower() != Path(before.text("path")).name.lower()
                if before.text(key) == after.text(key) and before.text("type") == after.text("type") and not is_counted:
                    moves[path] = before.text("path")
    return moves


def without_renames(texts: list[str]) -> list[str]:
    """Gives a renamed node its old name back, in every version. It must hold just what it held, and no other new node may."""

    def contents(text: str) -> dict[str, str]:
        nodes = [section for section in parse(text) if section.tag == "node"]
        held = {node.path(): USE.sub(lambda use: use[1] or use[0], f"{node.text('type')} {node.properties}") for node in nodes}
        for node in reversed(nodes):
            if node.text("parent") in held:
                held[node.text("parent")] += f"({node.text('name')} {held[node.path()]})"
        return held

    old = contents(texts[0])
    for new in map(contents, texts[1:3]):
        for before in old.keys() - new.keys():
            parent, _, name = before.rpartition("/")
            same = [path for path in new.keys() - old.keys() if new[path] == old[before] and path.rpartition("/")[0] == parent]
            if len(same) == 1 and not any(same[0] in contents(side) and before in contents(side) for side in texts):
                tag = f'name="{re.escape(same[0].rpartition("/")[2])}"(?=[^\\n]* parent="{re.escape(parent or ".")}")'
                below = f'(parent|from|to)="{re.escape(same[0])}(?=["/])'
                texts = [re.sub(below, rf'\1="{before}', re.sub(tag, f'name="{name}"', text)) for text in texts]
    return texts


def keeps_lines(base: str, ours: str, theirs: str, merged: str) -> bool:
    """Whether a value of several lines gained and lost just the lines that the sides added and removed."""
    old, mine, other, result = (Counter(value.strip('"').splitlines()) for value in (base, ours, theirs, merged))
    return "\n" in base and all(
        result[line] in {mine[line] + other[line] - old[line], mine[line] if mine[line] == other[line] else -1}
        for line in mine + other + result
    )


def sibling_order(text: str) -> set[tuple[str, str]]:
    nodes = [section for section in parse(text) if section.tag == "node"]
    return {
        (first.path(), second.path()) for first, second in combinations(nodes, 2) if first.text("parent") == second.text("parent")
    }


def losses(texts: list[str]) -> list[str]:
    """What the last of base, ours, theirs and the result lacks."""
    texts = without_renames(texts)
    moves = moved_files(texts[0], texts[1:3])
    base, ours, theirs, merged = versions = [facts_of(text, moves) for text in texts]
    found = []
    for place in sorted({place for facts in versions for place in facts}):
        old, mine, other, result = (facts.get(place) for facts in versions)
        if place[0] == "file":
            # What is said about a file counts only where it is used.
            mine, other = (facts.get(place) if ("file", place[1], "path") in facts else old for facts in (ours, theirs))
            if ("file", place[1], "path") not in merged:
                continue
        if other in (old, mine) or mine == old:
            is_kept = result == (other if mine == old else mine)
        else:
            is_kept = bool(old and mine and other and result and keeps_lines(old, mine, other, result))
        if not is_kept:
            found.append(f"{' '.join(place)}: base {old!r:.60}, ours {mine!r:.60}, theirs {other!r:.60}, result {result!r:.60}")
    before, *sides, after = map(sibling_order, texts)
    for side, other_side in (sides, sides[::-1]):
        found += [
            f"{a} is no longer before {b}" for a, b in side if (b, a) in after and not ((a, b) in before and (b, a) in other_side)
        ]
    return found


def faults(texts: list[str], is_clean: bool) -> list[str]:
    known = {flaw for side in texts[1:3] for flaw in flaws(side) if " id " not in flaw}
    if is_clean:
        return sorted(flaws(texts[3]) - known) or losses(texts)
    if not CONFLICT.search(texts[3]):
        return ["a conflict with no markers"]
    known |= flaws(texts[1]) | flaws(texts[2])
    return [
        f"with one side kept: {flaw}" for side in (r"\1", r"\2") for flaw in sorted(flaws(CONFLICT.sub(side, texts[3])) - known)
    ]


def prove_it_can_fail() -> None:
    base = '[gd_scene format=2]\n[ext_resource path="a" id=1]\n[node name="R" type="Node"]\nx = 1\ny = ExtResource( 1 )\n'
    ours = base.replace("x = 1", "x = 2").replace("[node", '[ext_resource path="b" id=2]\n[node') + "z = ExtResource( 2 )\n"
    theirs = base + '[node name="A" type="Node" parent="."]\n[node name="B" type="Node" parent="."]\n'
    good = ours + theirs.removeprefix(base)
    assert not faults([base, ours, theirs, good], True)
    for bad in (
        ours,
        good.replace("x = 2", "x = 1"),
        good.replace("id=2", "id=1"),
        good.replace("( 2 )", "( 1 )"),
        good.replace("( 2 )", "( 3 )"),
        good.replace('"A"', '"C"').replace('"B"', '"A"').replace('"C"', '"B"'),
        good + '[node name="C" type="Node" parent="Gone"]\n',
    ):
        assert faults([base, ours, theirs, bad], True), bad
    assert faults([base, ours, theirs, ours], False)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--at-least", type=int, default=0, help="how many of git's conflicts must merge soundly")
    parser.add_argument("--survey", action="store_true", help="count faults without failing, to compare another driver")
    parser.add_argument("command", nargs="+")
    arguments = parser.parse_args()
    prove_it_can_fail()
    counts: Counter[str] = Counter()
    for row in (arguments.corpus / "index.tsv").read_text().splitlines()[1:]:
        name, *_, git_conflicts = row.split("\t")
        with tempfile.TemporaryDirectory() as scratch:
            files = [
                shutil.copyfile(arguments.corpus / name / f"{side}.tscn", Path(scratch, side))
                for side in ("base", "ours", "theirs")
            ]
            texts = [file.read_text(encoding="utf-8") for file in files]
            is_clean = subprocess.run([*arguments.command, *files], capture_output=True, timeout=60).returncode == 0
            found = faults([*texts, files[1].read_text(encoding="utf-8")], is_clean)
        for fault in found:
            print(f"{name}: {fault}")
        counts["cases"] += 1
        counts["clean"] += is_clean
        counts["clean but wrong"] += is_clean and bool(found)
        counts["badly marked"] += not is_clean and bool(found)
        counts["sound where git conflicts"] += is_clean and not found and git_conflicts != "0"
        counts["conflicts where git has none"] += not is_clean and git_conflicts == "0"
    print(", ".join(f"{name}: {count}" for name, count in counts.items()))
    has_failed = counts["clean but wrong"] or counts["badly marked"] or counts["sound where git conflicts"] < arguments.at_least
    sys.exit(bool(has_failed) and not arguments.survey)


if __name__ == "__main__":
    main()
