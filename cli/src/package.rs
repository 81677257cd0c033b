//! The command line of `rpack`.

use engine::presets::{Kind, Preset};
use engine::{Trace, Value};
use model::path::{self, to_native};
use model::{ByteSlice, cat, list};
use packaging::Pack;

use crate::help::{self, Page};
use crate::options::{Checked, Description, Row, Words, add, describe, flag, put, setting};
use crate::presets::{self, Choice};
use crate::{Outcome, Start};

#[derive(Default)]
pub struct Request {
    pack: Pack,
    preset: Choice,
}

#[rustfmt::skip]
static OPTIONS: &[Row<Request>] = &[
    setting("-G", "<generators>", "The kinds of package to make, as a list.", |to, names| to.define("CPACK_GENERATOR", names)),
    setting("-C", "<configurations>", "The configurations to install, as a list.", |to, names| put(&mut to.pack.configurations, names)),
    setting("-D", "<name>=<value>", "Set a variable, in place of the file's.", |to, text| {
        let (name, value) = text.split_once_str("=").ok_or("Please specify CPack definitions as: KEY=VALUE")?;
        add(&mut to.pack.definitions, (name.into(), value.into()))
    }),
    setting("--config", "<file>", "Read this instead of CPackConfig.cmake.", |to, file| put(&mut to.pack.config_file, file)),
    setting("-P", "<name>", "Set CPACK_PACKAGE_NAME.", |to, name| to.define("CPACK_PACKAGE_NAME", name)),
    setting("-R", "<version>", "Set CPACK_PACKAGE_VERSION.", |to, version| to.define("CPACK_PACKAGE_VERSION", version)),
    setting("-B", "<dir>", "Set CPACK_PACKAGE_DIRECTORY, where packages go.", |to, directory| to.define("CPACK_PACKAGE_DIRECTORY", directory)),
    setting("--vendor", "<name>", "Set CPACK_PACKAGE_VENDOR.", |to, name| to.define("CPACK_PACKAGE_VENDOR", name)),
    setting("--preset", "<name>", "Use a package preset.", |to, name| put(&mut to.preset.name, name)),
    setting("--presets-file", "<file>", presets::FILE_HELP, |to, file| put(&mut to.preset.file, file)),
    flag("--list-presets", "List the package presets.", |to| to.preset.lists = true),
    flag("-V --verbose", "Show each file as it is installed.", |to| to.pack.verbose = true),
    flag("--debug", "", |to| to.pack.debug = true),
    flag("--trace", "Print each command of the configuration as it runs.", |to| to.pack.settings.reporting.trace = Some(Trace::default())),
    flag("--trace-expand", "The same, with variables expanded.", |to| to.pack.settings.reporting.trace = Some(Trace { expands: true, ..Trace::default() })),
];

/// The fields of a package preset, with the option that each stands for.
#[rustfmt::skip]
const PRESET_SETTINGS: [(&str, &str); 7] = [
    ("/generators", "-G"), ("/configurations", "-C"), ("/configFile", "--config"), ("/packageName", "-P"), ("/packageVersion", "-R"),
    ("/packageDirectory", "-B"), ("/vendorName", "--vendor"),
];

impl Request {
    fn define(&mut self, name: &str, value: Value) -> Checked {
        add(&mut self.pack.definitions, (name.into(), value))
    }

    /// Reads the words, up to one that asks for a page of help.
    fn read(words: &[Value], start: &Start) -> Result<(Request, Option<Page>), Value> {
        let (mut words, mut request) = (Words::new(words), Request::default());
        request.pack.settings = start.settings.clone();
        while !words.is_empty() {
            if let Some(page) = Page::read(&mut words) {
                return Ok((request, Some(page)));
            }
            // As in cpack, a word that is no option means nothing.
            if !words.apply(OPTIONS, &mut request)? && words.operand().is_none() {
                return Err(words.unknown());
            }
        }
        Ok((request, None))
    }
}

/// The options that say the same as a preset.
fn options_of(preset: &Preset) -> Vec<Value> {
    let variables = preset.pairs("/variables").into_iter().map(|(name, value)| cat!("-D=", name, "=", value));
    let settings = PRESET_SETTINGS.map(|(pointer, option)| (option, list::join(preset.texts(pointer))));
    let settings =
        settings.into_iter().filter(|(_, value)| !value.is_empty()).map(|(option, value)| cat!(option, "=", value));
    let flags = ["verbose", "debug"].into_iter().filter(|name| preset.truth(&format!("/output/{name}")) == Some(true));
    variables.chain(settings).chain(flags.map(|name| cat!("--", name))).collect()
}

pub fn options() -> Vec<Description> {
    describe(OPTIONS)
}

fn usage() -> Value {
    let generators = list::join_with(packaging::format_names(), " ");
    cat!("Usage\n\n  rpack [options]\n\nOptions\n", help::table(&options()), "\nGenerators\n\n  ", generators, "\n")
}

pub fn run(mut words: Words, start: &Start) -> Outcome {
    let (words, error) = (words.rest(), |problem: Value| cat!("CPack Error: ", problem));
    let (mut request, page) = Request::read(&words, start).map_err(error)?;
    if let Some(page) = page {
        return page.show(start, "cpack", usage);
    }
    if request.preset.lists {
        return request.preset.list(start, &[Kind::Package]);
    }
    if let Some(preset) = request.preset.enter(start, Kind::Package)? {
        request = Request::read(&[options_of(&preset), words].concat(), start).map_err(error)?.0;
        let folder =
            path::absolute(preset.binary_dir.as_ref().unwrap_or(Value::empty()), &start.host.current_directory());
        std::env::set_current_dir(to_native(&folder))
            .map_err(|why| error(cat!("Cannot enter ", folder, ": ", why.to_string())))?;
    }
    Ok(request.pack.run(&start.host))
}
