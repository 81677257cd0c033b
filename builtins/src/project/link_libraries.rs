//! `target_link_libraries()` and `link_libraries()`.

use interpreter::prelude::*;
use model::{CacheType, Category, LinkSignature, Location, TargetId, TargetKind, Traced, Visibility};

/// The configurations that an item is for, by the keyword before it.
const SPECIFIERS: [&str; 3] = ["general", "debug", "optimized"];

/// A library with its specifier.
type Item = (&'static str, Value);

/// Links libraries to a target, to the targets that link it, or to both.
#[derive(Arguments)]
pub struct TargetLinkLibraries {
    #[positional]
    target: Value,
    #[positional]
    plain: Vec<Value>,
    #[keyword("PRIVATE", "PUBLIC", "INTERFACE", "LINK_PRIVATE", "LINK_PUBLIC", "LINK_INTERFACE_LIBRARIES")]
    sections: Vec<(&'static str, Vec<Value>)>,
}

impl Command for TargetLinkLibraries {
    fn run(self, cx: &mut Context) -> Result {
        let id = find(cx, &self.target)?;
        for (position, &(keyword, _)) in self.sections.iter().enumerate() {
            let family = |keyword: &str| match keyword {
                "LINK_INTERFACE_LIBRARIES" => "LINK_INTERFACE_LIBRARIES",
                "LINK_PRIVATE" | "LINK_PUBLIC" => "LINK_PUBLIC or LINK_PRIVATE",
                _ => "INTERFACE, PUBLIC or PRIVATE",
            };
            if !self.plain.is_empty()
                || position > 0
                    && (family(keyword) != family(self.sections[0].0) || keyword == "LINK_INTERFACE_LIBRARIES")
            {
                return Err(Error::message(format!(
                    "The {} option must appear as the second argument, just after the target name.",
                    family(keyword)
                )));
            }
        }
        let is_plain = self.sections.is_empty();
        for (keyword, words) in is_plain.then_some(("", self.plain)).into_iter().chain(self.sections) {
            let items = items(cx, &words)?;
            let visibility = match keyword {
                "PRIVATE" | "LINK_PRIVATE" => Visibility::Private,
                "INTERFACE" | "LINK_INTERFACE_LIBRARIES" => Visibility::Interface,
                _ => Visibility::Public,
            };
            if !items.is_empty() {
                check_form(cx, id, keyword)?;
                for item in &items {
                    if visibility.for_self() {
                        check_linkable(cx, &item.1)?;
                    }
                    link(cx, id, visibility, item)?;
                }
            }
        }
        Ok(())
    }
}

fn find(cx: &Context, name: &Value) -> Result<TargetId> {
    let anywhere = || cx.model.target_ids().find(|&id| cx.model[id].name == name);
    let Some(id) = cx.model.find_target(cx.directory_id, name).or_else(anywhere) else {
        return Err(Error::message(format!(
            "Cannot specify link libraries for target \"{name}\" which is not built by this project."
        ))
        .fatal());
    };
    match &cx.model[id] {
        target if target.name != name => Err(Error::usage("can not be used on an ALIAS target.")),
        target if target.properties.is_on("SYMBOLIC") => Err(Error::usage("can not be used on a SYMBOLIC target.")),
        target if target.kind == TargetKind::Utility => Err(Error::message(format!(
            "Utility target \"{name}\" must not be used as the target of a target_link_libraries call."
        ))),
        _ => Ok(id),
    }
}

/// Pairs libraries with their specifiers, and joins the pieces of a generator expression that a semicolon split.
fn items(cx: &mut Context, words: &[Value]) -> Result<Vec<Item>> {
    let (mut items, mut specifier, mut depth) = (Vec::<Item>::new(), None, 0);
    for word in words {
        if let Some(&next) = SPECIFIERS.iter().find(|&known| word == known).filter(|_| depth == 0) {
            if let Some(previous) = specifier.replace(next) {
                let text = format!(
                    "Link library type specifier \"{previous}\" is followed by specifier \"{next}\" instead of a library \
                     name.  The first specifier will be ignored."
                );
                cx.warn_about(Category::Author, text);
            }
            continue;
        }
        match items.last_mut().filter(|_| depth > 0) {
            Some((_, expression)) => expression.push_element(word),
            None => items.push((specifier.take().unwrap_or("general"), word.clone())),
        }
        for at in memchr::memchr2_iter(b'<', b'>', word) {
            depth += if word[at] == b'>' { -depth.min(1) } else { i32::from(word[..at].ends_with(b"$")) };
        }
    }
    specifier.map_or(Ok(items), |last| {
        Err(Error::message(format!("The \"{last}\" argument must be followed by a library.")).fatal())
    })
}

fn check_form(cx: &mut Context, id: TargetId, keyword: &str) -> Result {
    let origin = cx.backtrace();
    let target = &cx.model[id];
    let name = target.name.clone();
    if keyword != "INTERFACE" && (target.kind == TargetKind::Interface || target.imported) {
        let kind = if target.kind == TargetKind::Interface { "INTERFACE" } else { "IMPORTED" };
        return Err(Error::message(format!(
            "{kind} library can only be used with the INTERFACE keyword of target_link_libraries"
        )));
    }
    let signature =
        if matches!(keyword, "" | "LINK_INTERFACE_LIBRARIES") { LinkSignature::Plain } else { LinkSignature::Keyword };
    if target.link_signatures.first().is_some_and(|used| used.value != signature) {
        let used = if signature == LinkSignature::Plain { "keyword" } else { "plain" };
        let place = |Location { file, line, command }: &Location| {
            cat!(
                " * ",
                path::within(file, &cx.model.root().source_dir).unwrap_or(file),
                ":",
                line,
                " (",
                command,
                ")\n"
            )
        };
        let places = list::join_with(target.link_signatures.iter().filter_map(|used| used.origin.top()).map(place), "");
        return Err(Error::message(format!(
            "The {used} signature for target_link_libraries has already been used with the target \"{name}\".  All uses of \
             target_link_libraries with a target must be either all-keyword or all-plain.\nThe uses of the {used} \
             signature are here:\n{places}"
        )));
    }
    if target.link_signatures.last().is_none_or(|last| last.origin.top() != origin.top()) {
        cx.model[id].link_signatures.push(Traced { value: signature, origin });
    }
    Ok(())
}

fn link(cx: &mut Context, id: TargetId, visibility: Visibility, item @ (specifier, library): &Item) -> Result {
    let is_remote = cx.model[id].directory != cx.directory_id;
    if is_remote && visibility.for_self() && !cx.policies().is_new(79) {
        return Err(Error::message(format!(
            "Attempt to add link library \"{library}\" to target \"{}\" which is not built in this directory.\nThis is \
             allowed only when policy CMP0079 is set to NEW.",
            cx.model[id].name
        )));
    }
    if is_remote && !visibility.for_self() {
        cx.policy_or_warn(79, format!("Target\n  {}\nis not created in this directory.  For compatibility with older versions of CMake, link library\n  {library}\nwill be looked up in the directory in which the target was created rather than in this calling directory.", cx.model[id].name));
    }
    let entry_for = |cx: &Context, name: &Value| match for_configurations(cx, specifier, name) {
        entry if is_remote && cx.policies().is_new(79) => {
            cat!(generator::LOOKUP_MARK, "(", cx.directory_id.index(), ");", entry, ";", generator::LOOKUP_MARK)
        }
        entry => entry,
    };
    let mut entry = entry_for(cx, library);
    let origin = cx.backtrace();
    if visibility.for_self() {
        record_dependency(cx, id, item);
        let is_built = || cx.model.find_target(cx.directory_id, library).is_some_and(|other| !cx.model[other].imported);
        let marked =
            (*specifier != "general" && is_built()).then(|| entry_for(cx, &cat!("$<TARGET_NAME:", library, ">")));
        cx.model[id].properties.append(Value::constant("LINK_LIBRARIES"), marked.as_ref().unwrap_or(&entry), &origin);
    }
    let target = &mut cx.model[id];
    if !visibility.for_users() {
        // Whoever links an archive must link what the archive needs.
        if !matches!(target.kind, TargetKind::Static | TargetKind::Object) || library.is_empty() {
            return Ok(());
        }
        let could_be_target = library.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.:+-".contains(byte));
        if could_be_target || text::has_expression(library) {
            entry = cat!("$<LINK_ONLY:", entry, ">");
        }
    }
    target.properties.append(Value::constant("INTERFACE_LINK_LIBRARIES"), entry, &origin);
    Ok(())
}

fn for_configurations(cx: &Context, specifier: &str, library: &Value) -> Value {
    if specifier == "general" {
        return library.clone();
    }
    let names = cx.model.properties.non_empty("DEBUG_CONFIGURATIONS").map_or("DEBUG".into(), Value::upper);
    let tests = list::join_with(names.elements().map(|name| cat!("$<CONFIG:", name, ">")), ",");
    let is_debug = if names.elements().count() > 1 { cat!("$<OR:", tests, ">") } else { tests };
    if specifier == "debug" {
        cat!("$<", is_debug, ":", library, ">")
    } else {
        cat!("$<$<NOT:", is_debug, ">:", library, ">")
    }
}

fn check_linkable(cx: &Context, library: &Value) -> Result {
    let Some(target) = cx.model.target_names.get(library).map(|&id| &cx.model[id]).filter(|target| !target.imported)
    else {
        return Ok(());
    };
    match target.kind {
        TargetKind::Executable if target.properties.is_on("ENABLE_EXPORTS") => Ok(()),
        TargetKind::Executable | TargetKind::Module | TargetKind::Utility => Err(Error::message(format!(
            "Target \"{library}\" of type {} may not be linked into another target.  One may link only to INTERFACE, OBJECT, \
             STATIC or SHARED libraries, or to executables with the ENABLE_EXPORTS property set.",
            target.kind.name()
        ))),
        _ => Ok(()),
    }
}

fn keeps_dependency_entry(cx: &Context, id: TargetId) -> bool {
    let target = &cx.model[id];
    target.kind.has_artifact() && target.kind != TargetKind::Executable && !target.policies.is_new(73)
}

/// Keeps the `<target>_LIB_DEPENDS` cache entry of CMP0073.
fn record_dependency(cx: &mut Context, id: TargetId, (specifier, library): &Item) {
    let has_no_file = |other: TargetId| matches!(cx.model[other].kind, TargetKind::Interface | TargetKind::Object);
    if !keeps_dependency_entry(cx, id)
        || text::has_expression(library)
        || cx.model[id].name == library
        || cx.model.find_target(cx.directory_id, library).is_some_and(has_no_file)
    {
        return;
    }
    let name = cat!(cx.model[id].name, "_LIB_DEPENDS");
    cx.force_cache(
        &name,
        cat!(cx.value(&name), specifier, ";", library, ";"),
        CacheType::Static,
        "Dependencies for the target",
    );
}

/// Gives a new target the libraries of `link_libraries()`.
pub fn start(cx: &mut Context, id: TargetId) -> Result {
    cx.remove_cache(cat!(cx.model[id].name, "_LIB_DEPENDS"));
    let words: Vec<_> = cx.directory().properties.value("LINK_LIBRARIES").elements().collect();
    for item in items(cx, &words)? {
        if cx.model[id].name != item.1 {
            link(cx, id, Visibility::Public, &item)?;
        }
    }
    Ok(())
}

/// Links libraries to the targets that are created later, here or below.
#[derive(Arguments)]
pub struct LinkLibraries {
    #[positional]
    libraries: Vec<Value>,
}

impl Command for LinkLibraries {
    fn run(self, cx: &mut Context) -> Result {
        if let Some(last) = self.libraries.last().filter(|last| SPECIFIERS[1..].contains(&last.keyword())) {
            return Err(Error::usage(format!("The \"{last}\" argument must be followed by a library")));
        }
        let origin = cx.backtrace();
        cx.directory_mut().properties.append("LINK_LIBRARIES", list::join(self.libraries), &origin);
        Ok(())
    }
}
