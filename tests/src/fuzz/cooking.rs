//! The target for cooking.

use scenekeep_core::cook::{self, Target};
use scenekeep_core::scene::{self, ConvertInput, Format, Output, Settings};
use scenekeep_core::{Code, Options};

use super::{MOMENT, assert_explained, at, project};

/// A cook is either refused with reasons, or writes a model that can be decoded and cooked again.
pub(super) fn cooked(bytes: &[u8]) {
    let mut host = project(&[("x.glb", bytes)]);
    let mut run = |from: &str, to: &str, cook: cook::Settings| {
        let (input, output) = (ConvertInput::File(at(from)), Output::New(at(to)));
        let settings = Settings::new(Format::Glb).keep_going(true).cook(cook);
        scene::convert(input, output, settings, Options::default(), MOMENT).run(&mut host)
    };
    let plain = || cook::Settings::new(Target::Plain);
    for (made, settings) in
        [("web.glb", cook::Settings::new(Target::Web)), ("plain.glb", plain().simplify(0.05))]
    {
        match run("x.glb", made, settings) {
            Ok(converted) => {
                assert_explained(&converted.problems);
                if let Err(error) = run(made, &format!("again-{made}"), plain()) {
                    let is_too_large =
                        error.problems().iter().any(|problem| problem.code == Code::LimitExceeded);
                    assert!(is_too_large, "{error:?}");
                }
            }
            Err(error) => assert_explained(error.problems()),
        }
    }
}
