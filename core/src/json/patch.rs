//! JSON Patch (RFC 6902). Only the bytes of what an operation names change, and new values take the file's style.

use super::budget::Budget;
use super::container::{Container, Entry};
use super::layout::Style;
use super::string::quote;
use super::{Json, MAX_DEPTH, Pointer, Tree, Type, Value, pointer};
use crate::limits::{Limit, Limits};
use crate::problem::{Code, Problem};

/// One step of a JSON Patch.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are RFC 6902's")]
pub enum Operation {
    /// Inserts into an array (`-` is its end), or sets an object's member.
    Add { path: Pointer, value: Json },
    /// Removes a value that must exist.
    Remove { path: Pointer },
    /// Replaces a value that must exist.
    Replace { path: Pointer, value: Json },
    /// Removes a value and adds it elsewhere.
    Move { from: Pointer, path: Pointer },
    /// Adds a copy of a value.
    Copy { from: Pointer, path: Pointer },
    /// Fails the patch unless the value is equal.
    Test { path: Pointer, value: Json },
}

/// What an operation does to one container's entry. A move is a removal and then an insertion.
#[derive(Clone, Copy)]
enum Edit<'a> {
    Add(Value<'a>),
    Replace(Value<'a>),
    Remove,
    Rename(&'a str),
}

impl Operation {
    /// The place that the operation writes or tests.
    pub fn path(&self) -> &Pointer {
        let (Self::Add { path, .. }
        | Self::Remove { path }
        | Self::Replace { path, .. }
        | Self::Move { path, .. }
        | Self::Copy { path, .. }
        | Self::Test { path, .. }) = self;
        path
    }

    fn has_source(&self) -> bool {
        matches!(self, Self::Move { .. } | Self::Copy { .. })
    }

    /// The same operation with its pointers starting at `base`.
    #[must_use]
    pub(crate) fn under(mut self, base: &Pointer) -> Self {
        let (Self::Add { path, .. }
        | Self::Remove { path }
        | Self::Replace { path, .. }
        | Self::Move { path, .. }
        | Self::Copy { path, .. }
        | Self::Test { path, .. }) = &mut self;
        *path = base.join(path);
        if let Self::Move { from, .. } | Self::Copy { from, .. } = &mut self {
            *from = base.join(from);
        }
        self
    }

    /// The same effect on `tree` as additions, removals and replacements alone. A test that passes is none.
    pub(crate) fn simplified(&self, tree: &Tree) -> Result<Vec<Self>, Problem> {
        let existing = |at: &Pointer| tree.root().at(at).ok_or_else(|| absent(at));
        Ok(match self {
            Self::Copy { from, path } => {
                vec![Self::Add { path: path.clone(), value: existing(from)?.to_json() }]
            }
            Self::Move { from, path } if from == path => existing(from).map(|_| Vec::new())?,
            Self::Move { from, path } if path.starts_with(from) => {
                return Err(refuse(path, "a value can't be moved into itself", "Choose another `path`."));
            }
            Self::Move { from, path } => vec![
                Self::Remove { path: from.clone() },
                Self::Add { path: path.clone(), value: existing(from)?.to_json() },
            ],
            Self::Test { path, value } if existing(path)? == value.value() => Vec::new(),
            Self::Test { path, .. } => {
                let hint = "Read the document again, and make the edit against what it holds now.";
                return Err(
                    Problem::error(Code::Conflict, "the patch's `test` found another value", hint).at(path)
                );
            }
            simple => vec![simple.clone()],
        })
    }

    /// A simple step that is valid on `tree`, with `-` as an index, and the step that takes it back.
    pub(crate) fn with_inverse(self, tree: &Tree) -> (Self, Self) {
        let mut path = self.path().clone();
        let list = path.split_last().and_then(|(parent, _)| {
            Some((tree.root().at(&parent).filter(|parent| parent.type_of() == Type::Array)?.len(), parent))
        });
        let old = tree.root().at(&path).map(Value::to_json);
        match (self, old) {
            (Self::Add { value, .. }, old) if list.is_some() || old.is_none() => {
                if let Some((len, parent)) = list.filter(|_| old.is_none()) {
                    path = parent.child(len);
                }
                (Self::Add { path: path.clone(), value }, Self::Remove { path })
            }
            (step @ Self::Remove { .. }, Some(value)) => (step, Self::Add { path, value }),
            (step, old) => (step, Self::Replace { path, value: old.unwrap_or_else(Json::null) }),
        }
    }
}

/// A patch of additions, removals and replacements, and the one that takes it back.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reversible {
    pub forward: Vec<Operation>,
    pub backward: Vec<Operation>,
}

impl Tree {
    /// The tree after `patch`. This one is left as it is. A patch that writes more than a JSON text can hold, 4 GiB,
    /// is refused.
    pub fn patched(&self, patch: &[Operation]) -> Result<Self, Problem> {
        self.check_copies(patch)?;
        let tree = self.partly_patched(patch)?;
        tree.check_encoding().map(|()| tree)
    }

    /// The tree after some steps of a patch. After the last, the caller must [check](Self::check_encoding) it.
    pub(crate) fn partly_patched(&self, patch: &[Operation]) -> Result<Self, Problem> {
        self.run(patch, &mut Budget::largest(), false)
    }

    /// Refuses a patch whose copies and moves would write more than a JSON text can hold.
    pub(crate) fn check_copies(&self, patch: &[Operation]) -> Result<(), Problem> {
        if patch.iter().any(Operation::has_source) {
            self.dry_run(patch, &mut Budget::largest())?;
        }
        Ok(())
    }

    /// Refuses a patch that would write more than `documentBytes`, or grow the file past that, without spending the
    /// memory to find out. Returns the bytes that it would write.
    pub(crate) fn check_patch(&self, patch: &[Operation], limits: &Limits) -> Result<u64, Problem> {
        let mut budget = Budget::new(limits);
        let after = self.dry_run(patch, &mut budget)?;
        // The exact size takes a pass over every edit so far. No encoding takes more than twice the text and a mark.
        if 2 * (after.size_as_read() + after.written + 1) > limits.get(Limit::DocumentBytes) {
            let size = after.size();
            if size > self.size() {
                limits.allow(Limit::DocumentBytes, size, "bytes in one document")?;
            }
        }
        Ok(budget.spent())
    }

    /// Applies `patch` with each copied or moved value shared, not written again. The result is good only for measuring.
    fn dry_run(&self, patch: &[Operation], budget: &mut Budget) -> Result<Self, Problem> {
        self.run(patch, budget, true)
    }

    fn run(&self, patch: &[Operation], budget: &mut Budget, is_dry: bool) -> Result<Self, Problem> {
        let (mut tree, style) = (self.clone(), self.style());
        for operation in patch {
            let shares = is_dry && operation.has_source();
            for step in operation.simplified(&tree)? {
                let edit = match &step {
                    Operation::Add { value, .. } => Edit::Add(value.value()),
                    Operation::Replace { value, .. } => Edit::Replace(value.value()),
                    _ => Edit::Remove,
                };
                let path = step.path();
                let mut editor = Editor { style: &style, path, edit, budget, shares };
                tree.root = editor.apply(tree.root(), path.steps(), "", true)?;
            }
        }
        tree.written += budget.spent();
        Ok(tree)
    }

    /// The tree with the member at `path` under the name `key`, in the same place.
    pub(crate) fn with_key(&self, path: &Pointer, key: &str) -> Result<Self, Problem> {
        if path.split_last().is_some_and(|(parent, _)| self.root().at(&parent.child(key)).is_some()) {
            return Err(refuse(path, &format!("there is a key `{key}` already"), "Remove one of the two."));
        }
        let (style, budget) = (&self.style(), &mut Budget::largest());
        let mut editor = Editor { style, path, edit: Edit::Rename(key), budget, shares: false };
        let mut tree = self.clone();
        tree.root = editor.apply(self.root(), path.steps(), "", true)?;
        tree.written += budget.spent();
        Ok(tree)
    }
}

fn refuse(path: &Pointer, message: &str, hint: &str) -> Problem {
    Problem::error(Code::Malformed, message, hint).at(path)
}

fn absent(path: &Pointer) -> Problem {
    let hint = "Check the path. `add` makes a new key or item, but its parent must exist.";
    refuse(path, &format!("the patch names `{path}`, which is not in the document"), hint)
}

/// The indentation that `lead` ends in, if it starts a line.
fn indentation(lead: &str) -> Option<&str> {
    lead.rfind(['\n', '\r']).map(|end| &lead[end + 1..])
}

struct Editor<'a> {
    style: &'a Style,
    path: &'a Pointer,
    edit: Edit<'a>,
    budget: &'a mut Budget,
    /// Whether the new value is put in as it is, which only a dry run may do.
    shares: bool,
}

impl Editor<'_> {
    /// Every new value gets text of its own, so no node is ever in two places of one tree.
    fn lay_out(&mut self, value: Value<'_>, indent: &str, own_line: bool) -> Result<Json, Problem> {
        let style = if own_line { self.style } else { &self.style.on_one_line() };
        let size = self.budget.measure(value, style);
        if self.path.steps().len() + size.depth > MAX_DEPTH {
            let message = format!("JSON nests at most {MAX_DEPTH} deep");
            return Err(Problem::error(Code::LimitExceeded, message, "Flatten the data.").at(self.path));
        }
        self.spend(size.indented(indent.len()))?;
        if self.shares { Ok(value.to_json()) } else { Json::parse(style.lay_out(value, indent)) }
    }

    fn spend(&mut self, bytes: u64) -> Result<(), Problem> {
        self.budget.spend(bytes).map_err(|problem| problem.at(self.path))
    }

    /// A container that holds only `value`, under `key` if it is an object.
    fn wrap(
        &mut self,
        key: Option<&str>,
        value: Value<'_>,
        indent: &str,
        own_line: bool,
    ) -> Result<Json, Problem> {
        // The container is laid out around a stand-in, so that `value` is measured before it is written.
        let stand_in = Json::parse(if value.type_of() == Type::Number { "0" } else { "[]" })?;
        let shell = match key {
            Some(key) => Json::object([(key, stand_in.value())])?,
            None => Json::array([stand_in.value()])?,
        };
        let style = if own_line { self.style } else { &self.style.on_one_line() };
        let size = self.budget.measure(shell.value(), style);
        self.spend(size.indented(indent.len()))?;
        let mut container = Container::of(Json::parse(style.lay_out(shell.value(), indent))?.value());
        let entry = container.entry(0);
        let starts_line = indentation(&entry.lead);
        let value = self.lay_out(value, starts_line.unwrap_or(indent), starts_line.is_some())?;
        container.set(0, Entry { value, ..entry });
        Ok(container.into_json())
    }

    /// `target` after the edit. It starts on a line indented by `indent`, which it shares unless `own_line`.
    fn apply(
        &mut self,
        target: Value<'_>,
        steps: &[String],
        indent: &str,
        own_line: bool,
    ) -> Result<Json, Problem> {
        let Some((step, rest)) = steps.split_first() else {
            return match self.edit {
                Edit::Add(value) | Edit::Replace(value) => self.lay_out(value, indent, own_line),
                Edit::Remove | Edit::Rename(_) => {
                    Err(refuse(self.path, "a patch can't remove the whole document", "Use `delete`."))
                }
            };
        };
        let (len, keyed) = (target.len(), target.type_of() == Type::Object);
        let index = match target.type_of() {
            Type::Object => Some(target.position(step).unwrap_or(len)),
            Type::Array if step == "-" => Some(len),
            Type::Array => pointer::index(step).filter(|index| *index <= len),
            _ => None,
        };
        let index = index.ok_or_else(|| absent(self.path))?;
        let mut container = Container::of(target);
        match self.edit {
            Edit::Add(value) if rest.is_empty() && len == 0 => {
                return self.wrap(keyed.then_some(step), value, indent, own_line);
            }
            Edit::Add(value) if rest.is_empty() && (!keyed || index == len) => {
                let neighbour = container.entry(index.max(1).min(len - 1));
                let starts_line = indentation(&neighbour.lead);
                let entry = Entry {
                    value: self.lay_out(value, starts_line.unwrap_or(indent), starts_line.is_some())?,
                    lead: if len == 1 && starts_line.is_none() {
                        self.style.space.into()
                    } else {
                        neighbour.lead
                    },
                    key: if keyed { quote(step).into() } else { "".into() },
                    colon: neighbour.colon,
                    trail: "".into(),
                    ordinal: 0,
                };
                self.spend((",".len() + entry.lead.len() + entry.key.len() + entry.colon.len()) as u64)?;
                container.insert(index, entry);
            }
            _ if index == len => return Err(absent(self.path)),
            Edit::Remove if rest.is_empty() => container.remove(index),
            Edit::Rename(key) if rest.is_empty() && keyed => {
                self.spend(quote(key).len() as u64)?;
                container.rename(index, key);
            }
            _ => {
                let entry = container.entry(index);
                let starts_line = indentation(&entry.lead);
                let value = self.apply(
                    entry.value.value(),
                    rest,
                    starts_line.unwrap_or(indent),
                    starts_line.is_some(),
                )?;
                container.set(index, Entry { value, ..entry });
            }
        }
        Ok(container.into_json())
    }
}
