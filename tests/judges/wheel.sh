#!/usr/bin/env bash
# The wheel, installed outside the checkout, gives the program and a typed module. The pre-commit hook stops a broken commit.
# shellcheck source=tests/judges/setup
. tests/judges/setup

tools=$SCENEKEEP_JUDGES/wheel
[ -x "$tools/bin/mypy" ] || { python3 -m venv "$tools" && "$tools/bin/pip" install -q maturin==1.17.1 pre-commit==4.7.0 mypy==1.18.2; }
# The wheel is put together in the same way for any profile, and this one's dependencies are built already.
(cd host-native/python && "$tools/bin/maturin" build --quiet --profile "${PROFILE:-dev}" --out "$scratch")

repository=$PWD
export XDG_DATA_HOME=$scratch/data XDG_CACHE_HOME=$scratch/cache
cp -r testdata/courtyard tests/judges/use_wheel.py "$scratch"
cd "$scratch"
python3 -m venv user
user/bin/pip install --quiet --no-index scenekeep-*.whl
"$tools/bin/mypy" --strict --cache-dir /dev/null --python-executable user/bin/python use_wheel.py
PATH=/usr/bin:/bin user/bin/python use_wheel.py
user/bin/scenekeep convert courtyard/levels/main.world - --to glb --target web 2>/dev/null | cmp - web.glb

mkdir guide && cp -r "$repository/testdata/courtyard" guide
# shellcheck disable=SC2016 # The backticks are a Markdown fence.
sed -n '/^```python/,/^```$/{/^```/!p}' "$repository/docs/python.md" | (cd guide && ../user/bin/python -)

user/bin/pip install --quiet --no-index --target elsewhere scenekeep-*.whl
PYTHONPATH=elsewhere python3 -m scenekeep check courtyard

export PATH=$scratch/user/bin:$PATH PRE_COMMIT_HOME=$scratch/pre-commit
cd courtyard
git init --quiet
printf 'repos:\n- {repo: "%s", rev: %s, hooks: [{id: scenekeep-check}]}\n' "$repository" "$(git -C "$repository" rev-parse HEAD)" >.pre-commit-config.yaml
"$tools/bin/pre-commit" install
commit() { git add --all && git -c user.name=Test -c user.email=test@example.com commit --quiet --message Test; }
commit
rm sounds/bell.wav
if commit >"$scratch/refusal" 2>&1; then fail "the hook let a deletion break the project"; fi
grep -q missing-file "$scratch/refusal"
echo "The wheel runs the main jobs, and the hook stops a broken commit."
