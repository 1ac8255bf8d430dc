//! The methods for packages. Like the other tools, they need no workspace.

use std::sync::{Arc, Mutex, PoisonError};

use super::call::{Answer, Call, Method, method};
use super::fault::Fault;
use super::object::Object;
use crate::graph::MANIFEST_NAME;
use crate::job::{Failure, FailureKind};
use crate::limits::{Limit, Limits};
use crate::package::{self, Entry, Input, Output, Settings};

pub(super) const METHODS: &[Method] = &[
    method!("pack" Open ["source", "root", "strict", "bases", "destination", "overwrite", "store", "prefix"] pack),
    method!("ls" Look ["source", "root", "bases"] ls),
    method!("cat" Look ["source", "root", "bases", "path", "destination", "overwrite"] cat),
    method!("unpack" Open ["source", "root", "bases", "destination"] unpack),
];

/// Gathers an output that has no destination.
#[derive(Clone, Default)]
struct Gathered(Arc<Mutex<Vec<u8>>>);

impl Gathered {
    fn output(&self, call: &Call) -> Result<Output, Fault> {
        if call.param("destination").is_some() {
            let file = call.place("destination")?;
            return Ok(if call.may_overwrite(&file)? { Output::Overwrite(file) } else { Output::New(file) });
        }
        let (this, most) = (self.clone(), Limits::default().get(Limit::DecodedBytes));
        Ok(Output::Stream(Box::new(move |pieces| {
            let mut bytes = this.0.lock().unwrap_or_else(PoisonError::into_inner);
            for piece in pieces {
                if (bytes.len() + piece.len()) as u64 > most || bytes.try_reserve(piece.len()).is_err() {
                    let message = "it is too large for a message, so give a `destination`".into();
                    return Err(Failure { kind: FailureKind::Other, message });
                }
                bytes.extend_from_slice(piece);
            }
            Ok(())
        })))
    }

    /// Adds `file` to a result, unless the output was written.
    fn add_to(&self, result: Object, call: &mut Call) -> Object {
        if call.param("destination").is_some() {
            return result;
        }
        let bytes = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        result.child("file", Some(call.attach(Object::default(), vec![bytes.into()])))
    }
}

impl Call {
    fn bases(&self) -> Result<Vec<Input>, Fault> {
        Ok(self.texts("bases")?.iter().map(|name| Input::File(self.root().join(name))).collect())
    }

    /// The bases, and then the source.
    pub fn packages(&self) -> Result<Vec<Input>, Fault> {
        Ok([self.bases()?, vec![Input::File(self.place("source")?)]].concat())
    }
}

async fn pack(call: &mut Call) -> Answer {
    let ((source, options), gathered) = (call.source()?, Gathered::default());
    let settings = call.bases()?.into_iter().fold(Settings::default(), Settings::base);
    let settings =
        call.text("prefix")?.into_iter().fold(settings, Settings::prefix).compress(!call.is("store")?);
    let job = package::pack(source, gathered.output(call)?, settings, options, call.moment.entropy);
    let packed = call.run_on_edits(job).await?;
    let result = Object::outcome(&packed.problems)
        .with("files", &packed.files)
        .with("contentSize", &packed.content_size)
        .with("size", &packed.size)
        .with("build", &packed.build)
        .with("base", &packed.base);
    Ok(gathered.add_to(result, call))
}

async fn ls(call: &mut Call) -> Answer {
    let job = package::list(call.packages()?, call.source()?.1);
    let stack = call.run(job).await?;
    Ok(Object::outcome(&[])
        .with("prefix", stack.prefix())
        .with("build", &stack.top().build())
        .with("base", &stack.top().base())
        .with("entries", &stack.entries())
        .with("removed", &Vec::from_iter(stack.top().removed())))
}

async fn cat(call: &mut Call) -> Answer {
    let (gathered, (_, options)) = (Gathered::default(), call.source()?);
    let job = package::cat(
        call.packages()?,
        call.needed("path")?,
        gathered.output(call)?,
        options,
        call.moment.entropy,
    );
    let result = Object::outcome(&[]).with("size", &call.run(job).await?);
    Ok(gathered.add_to(result, call))
}

async fn unpack(call: &mut Call) -> Answer {
    let job =
        package::unpack(call.packages()?, call.place("destination")?, call.source()?.1, call.moment.entropy);
    let stack = call.run(job).await?;
    let sizes: Vec<_> =
        stack.entries().iter().filter(|it| it.path() != MANIFEST_NAME).map(Entry::size).collect();
    Ok(Object::outcome(&[]).with("files", &sizes.len()).with("size", &sizes.iter().sum::<u64>()))
}
