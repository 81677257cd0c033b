//! Gives presets what they inherit, checks how they refer to each other, and expands them.

use model::{Value, cat};
use serde_json::{Value as Json, json};

use super::files::Files;
use super::macros::{Expander, Site, Stop};
use super::schema::{self, Field, Shape};
use super::{DEEPEST, Entries, Kind, State, items, members, steps, string};

const NOT_INHERITED: [&str; 6] = ["name", "hidden", "inherits", "displayName", "description", "vendor"];

#[derive(Clone, Copy)]
enum Visit {
    Waiting,
    Open,
    Done,
}

pub fn resolve(mut files: Files, site: &Site) -> Result<Entries, Value> {
    let mut order: Vec<_> = (0..files.entries.len()).collect();
    order.sort_by_key(|&position| {
        files.entries.get_index(position).map(|((kind, name), _)| (*kind as usize, name.clone()))
    });
    let mut visits = vec![Visit::Waiting; order.len()];
    order.iter().try_for_each(|&position| files.inherit(position, &mut visits, 0))?;
    let expanded: Vec<_> = order.iter().map(|&position| files.expand(position, site)).collect::<Result<_, _>>()?;
    for (position, (fields, state)) in order.into_iter().zip(expanded) {
        (files.entries[position].fields, files.entries[position].state) = (fields, state);
    }
    Ok(files.entries)
}

impl Files {
    fn key(&self, position: usize) -> (Kind, String) {
        self.entries.get_index(position).map_or((Kind::Configure, String::new()), |(key, _)| key.clone())
    }

    fn position(&self, kind: Kind, name: &str) -> Option<usize> {
        self.entries.get_index_of(&(kind, name.to_owned()))
    }

    fn reaches(&self, from: usize, to: usize) -> bool {
        self.files[self.entries[from].file].reachable.contains(&self.entries[to].file)
    }

    fn invalid(&self, position: usize, reason: &str) -> Value {
        let (kind, name) = self.key(position);
        cat!("Invalid ", kind.name(), " preset: \"", name, "\"", if reason.is_empty() { "" } else { ": " }, reason)
    }

    fn inherit(&mut self, position: usize, visits: &mut [Visit], depth: usize) -> Result<(), Value> {
        let (kind, name) = self.key(position);
        match visits[position] {
            Visit::Done => return Ok(()),
            Visit::Open => return Err(cat!("Cyclic preset inheritance for ", kind.name(), " preset \"", name, "\"")),
            Visit::Waiting if depth > DEEPEST => {
                return Err(self.invalid(position, &format!("Inheritance is deeper than the limit of {DEEPEST}")));
            }
            Visit::Waiting => visits[position] = Visit::Open,
        }
        let mut own = self.entries[position].fields.take();
        for name in ["architecture", "toolset"].into_iter().filter(|&name| own[name].is_string()).collect::<Vec<_>>() {
            own[name] = json!({ "value": own[name] });
        }
        let inherited: Vec<_> =
            schema::fields(kind).into_iter().filter(|field| !NOT_INHERITED.contains(&field.name)).collect();
        for parent in items(&own["inherits"].clone()).iter().map(string) {
            let missing = || self.invalid(position, &format!("Could not find inherited preset \"{parent}\""));
            let parent = self.position(kind, parent).ok_or_else(missing)?;
            if !self.reaches(position, parent) {
                return Err(cat!("Inherited preset \"", name, "\" is unreachable from preset's file"));
            }
            self.inherit(parent, visits, depth + 1)?;
            merge(&mut own, &self.entries[parent].fields, &inherited);
        }
        // A null condition shields a preset from those of its parents, and is not passed on.
        own.as_object_mut()
            .into_iter()
            .for_each(|own| own.retain(|name, value| name != "condition" || !value.is_null()));
        (self.entries[position].fields, visits[position]) = (own, Visit::Done);
        self.check(position, kind, &name)
    }

    fn check(&self, position: usize, kind: Kind, name: &str) -> Result<(), Value> {
        let entry = &self.entries[position];
        let (fields, lacks) = (&entry.fields, |name: &str| string(&entry.fields[name]).is_empty());
        let is_bad_variable = |(name, value): (&String, &Json)| {
            name.is_empty() || name.contains(['=', '\0']) || string(value).contains('\0')
        };
        let is_hidden_error = |(name, value): (&String, &Json)| value == true && fields["warnings"][name] == false;
        let missing =
            ["generator", "binaryDir"].into_iter().find(|name| lacks(name) && self.files[entry.file].version < 3);
        Err(match (kind, missing) {
            (Kind::Workflow, _) => return Ok(()),
            _ if members(&fields["environment"]).any(is_bad_variable) => {
                self.invalid(position, "Invalid environment variable")
            }
            _ if fields["hidden"] == true => return Ok(()),
            (Kind::Configure, Some(field)) => {
                cat!("Preset \"", name, "\" missing field \"", field, "\"\n", self.invalid(position, ""))
            }
            (Kind::Configure, _) if members(&fields["errors"]).any(is_hidden_error) => self.invalid(position, ""),
            (Kind::Configure, _) if fields["cacheVariables"].get("").is_some() => {
                self.invalid(position, "Empty cache variable names are not allowed")
            }
            (Kind::Build | Kind::Test | Kind::Package, _) if lacks("configurePreset") => {
                let noun = kind.name()[..1].to_uppercase() + &kind.name()[1..];
                self.invalid(
                    position,
                    &format!("{noun} presets must either be hidden or have an associated configure preset"),
                )
            }
            _ => return Ok(()),
        })
    }

    fn expand(&self, position: usize, site: &Site) -> Result<(Json, State), Value> {
        let ((kind, name), entry) = (self.key(position), &self.entries[position]);
        let (mut fields, mut generator) = (entry.fields.clone(), string(&entry.fields["generator"]));
        if kind == Kind::Workflow {
            self.check_steps(position, &name)?;
        } else if kind != Kind::Configure && fields["hidden"] != true {
            let configure = self.position(Kind::Configure, string(&fields["configurePreset"]));
            let configure = configure.ok_or_else(|| cat!("Invalid \"configurePreset\": \"", name, "\""))?;
            if !self.reaches(position, configure) {
                return Err(cat!("Configure preset \"", name, "\" is unreachable from preset's file"));
            }
            let configure = &self.entries[configure].fields;
            generator = string(&configure["generator"]);
            if fields["inheritConfigureEnvironment"] != false {
                merge_names(&mut fields["environment"], &configure["environment"]);
            }
        }
        match Expander::new(site, &self.files[entry.file], &fields, generator).preset(&schema::fields(kind)) {
            Ok((expanded, holds)) => Ok((expanded, if holds { State::Enabled } else { State::Disabled })),
            Err(Stop::Vendor) => Ok((fields, State::Foreign)),
            Err(Stop::Limit(limit)) => Err(cat!("The macros in \"", name, "\" pass the limit of ", limit)),
            Err(Stop::Invalid) => Err(cat!("Invalid macro expansion in \"", name, "\"")),
        }
    }

    fn check_steps(&self, position: usize, workflow: &str) -> Result<(), Value> {
        let mut configure = None;
        for (kind, name) in steps(&self.entries[position].fields) {
            let step = self.position(kind, name);
            let (lead, rest) = match (configure, step) {
                (None, _) if kind != Kind::Configure => ("First workflow step", " must be a configure step"),
                (Some(_), _) if kind == Kind::Configure => ("Configure workflow step", " must be the first step"),
                (_, Some(step)) if !self.reaches(position, step) => {
                    ("Workflow step", " is unreachable from preset's file")
                }
                (None, Some(_)) => {
                    configure = Some(name);
                    continue;
                }
                (Some(first), Some(step)) if self.entries[step].fields["configurePreset"] == first => continue,
                (_, Some(_)) => return Err(cat!("Invalid workflow step \"", workflow, "\"")),
                _ => ("Invalid workflow step", ""),
            };
            return Err(cat!(lead, " \"", name, "\"", rest));
        }
        configure.map(drop).ok_or_else(|| cat!("No workflow steps specified for \"", workflow, "\""))
    }
}

/// Fills what `own` leaves open from `parent`. An empty text or list counts as open.
fn merge(own: &mut Json, parent: &Json, fields: &[Field]) {
    for (field, theirs) in fields.iter().filter_map(|field| Some((field, parent.get(field.name)?))) {
        let is_empty =
            |value: &Json| value == "" && field.name != "jobs" || value.as_array().is_some_and(Vec::is_empty);
        match (own.get_mut(field.name).filter(|value| !is_empty(value)), field.shape.of(theirs)) {
            (None, _) => own[field.name] = theirs.clone(),
            (Some(ours), Shape::Group(fields)) => merge(ours, theirs, fields),
            (Some(ours), Shape::Map(_)) => merge_names(ours, theirs),
            _ => {}
        }
    }
}

fn merge_names(own: &mut Json, parent: &Json) {
    for (name, value) in members(parent) {
        if own.get(name).is_none() {
            own[name] = value.clone();
        }
    }
}
