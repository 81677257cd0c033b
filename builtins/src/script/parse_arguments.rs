//! `cmake_parse_arguments`.

use std::rc::Rc;

use interpreter::prelude::*;
use model::{Category, Symbol};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub const CMAKE_PARSE_ARGUMENTS: Builtin = Builtin::function(
    "cmake_parse_arguments",
    "Sorts a function's or macro's arguments into variables by keyword.",
    cmake_parse_arguments,
);

const MOST_PLANS: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Nothing,
    One,
    Many,
}

struct Keyword {
    word: Value,
    takes: Takes,
    variable: Symbol,
}

/// A prefix and three lists of keywords, resolved once.
struct Plan {
    keywords: Vec<Keyword>,
    /// Where each word is first declared.
    positions: FxHashMap<Value, usize>,
    repeated: Vec<Value>,
    unparsed: Symbol,
    missing: Symbol,
}

#[derive(Default)]
struct Plans(FxHashMap<Box<[Value]>, Rc<Plan>>);

/// The values of one keyword, already joined.
#[derive(Clone, Default)]
struct Collected {
    is_seen: bool,
    value: Option<Value>,
}

impl Collected {
    fn push(&mut self, element: &Value) {
        match &mut self.value {
            Some(list) => {
                list.push(";");
                list.push(element);
            }
            None => self.value = Some(element.clone()),
        }
    }
}

impl Plan {
    fn of(cx: &mut Context, declaration: &[Value]) -> Rc<Plan> {
        if let Some(plan) = cx.state::<Plans>().0.get(declaration) {
            return plan.clone();
        }
        let mut variable = |word: &[u8]| cx.symbol(cat!(declaration[0], "_", word));
        let (unparsed, missing) = (variable(b"UNPARSED_ARGUMENTS"), variable(b"KEYWORDS_MISSING_VALUES"));
        let mut plan =
            Plan { keywords: Vec::new(), positions: FxHashMap::default(), repeated: Vec::new(), unparsed, missing };
        for (words, takes) in declaration[1..].iter().zip([Takes::Nothing, Takes::One, Takes::Many]) {
            // Variables are set in the order of their names, which shows in warnings and watches.
            let mut words: Vec<Value> = words.elements().collect();
            words.sort();
            for word in words {
                let first = *plan.positions.entry(word.clone()).or_insert(plan.keywords.len());
                plan.repeated.extend(plan.keywords.get(first).map(|_| word.clone()));
                if plan.keywords.get(first).is_none_or(|earlier| earlier.takes != takes) {
                    plan.keywords.push(Keyword { variable: variable(&word), word, takes });
                }
            }
        }
        let (plan, plans) = (Rc::new(plan), &mut cx.state::<Plans>().0);
        if plans.len() == MOST_PLANS {
            plans.clear();
        }
        plans.insert(declaration.into(), plan.clone());
        plan
    }

    /// `verbatim` arguments are a function's own, whose semicolons do not separate.
    fn apply(&self, cx: &mut Context, arguments: &[Value], verbatim: bool) {
        for word in &self.repeated {
            cx.warn(cat!("keyword defined more than once: ", word));
        }
        let mut collected: SmallVec<[Collected; 16]> = self.keywords.iter().map(|_| Collected::default()).collect();
        let (mut unparsed, mut missing) = (Collected::default(), Vec::new());
        // The keyword that takes the next value, and whether it still lacks one.
        let (mut open, mut waits) = (None::<usize>, false);
        let escaped =
            |value: &Value| (verbatim && list::has_semicolon(value)).then(|| Value::from(value.replace(";", "\\;")));
        for argument in arguments {
            if let Some(&position) = self.positions.get(argument) {
                missing.extend(open.filter(|_| waits).map(|open| &self.keywords[open].word));
                collected[position].is_seen = true;
                (open, waits) = ((self.keywords[position].takes != Takes::Nothing).then_some(position), true);
                continue;
            }
            waits = false;
            if let Some(position) = open.take_if(|position| self.keywords[*position].takes == Takes::One) {
                collected[position].value = Some(argument.clone());
            } else {
                let list = open.map_or(&mut unparsed, |position| &mut collected[position]);
                list.push(escaped(argument).as_ref().unwrap_or(argument));
            }
        }
        missing.extend(open.filter(|_| waits).map(|open| &self.keywords[open].word));
        for (keyword, Collected { is_seen, value }) in self.keywords.iter().zip(collected) {
            let value = match keyword.takes {
                Takes::Nothing => Some(text::boolean(is_seen)),
                Takes::Many => value,
                Takes::One => value
                    .filter(|value| !value.is_empty())
                    .or_else(|| (verbatim && is_seen && keeps_empty(cx, keyword)).then_some(Value::EMPTY)),
            };
            cx.assign(keyword.variable, value);
        }
        missing.sort();
        missing.dedup();
        cx.assign(self.unparsed, unparsed.value);
        cx.assign(self.missing, (!missing.is_empty()).then(|| list::join(missing)));
    }
}

fn keeps_empty(cx: &mut Context, keyword: &Keyword) -> bool {
    if cx.policies().is_unset(174) {
        let text = cat!(
            "The ",
            keyword.word,
            " keyword was followed by an empty string or no value at all. Policy CMP0174 is not set, so \
             cmake_parse_arguments() will unset the ",
            cx.model.symbols.name(keyword.variable),
            " variable rather than setting it to an empty string."
        );
        cx.warn_about(Category::Author, text);
    }
    cx.policies().is_new(174)
}

fn cmake_parse_arguments(cx: &mut Context, arguments: &[Value]) -> Result {
    if arguments.len() < 4 {
        return Err(Error::usage("must be called with at least 4 arguments."));
    }
    if arguments[0] == "PARSE_ARGV" || arguments[0] == "PARSE_ARGN" {
        let words = own_arguments(cx, arguments).map_err(|text| Error::message(cat!(arguments[0], text)).fatal())?;
        Plan::of(cx, &arguments[arguments.len() - 4..]).apply(cx, &words, true);
        return Ok(());
    }
    let (declaration, words) = arguments.split_at(4);
    let plan = Plan::of(cx, declaration);
    if words.iter().all(|word| !word.is_empty() && !list::has_semicolon(word)) {
        plan.apply(cx, words, false);
    } else {
        plan.apply(cx, &words.iter().flat_map(Value::elements).collect::<Vec<_>>(), false);
    }
    Ok(())
}

/// The calling function's arguments from the chosen one on.
fn own_arguments(cx: &mut Context, arguments: &[Value]) -> std::result::Result<Vec<Value>, Value> {
    let unsigned = |text: &[u8]| usize::try_from(text::integer(text)?).ok();
    let count_in = |name: &str| {
        let text = cx.value(name);
        unsigned(&text).ok_or_else(|| cat!(" called with ", name, "='", text, "' that is not an unsigned integer"))
    };
    let first = match (arguments[0] == "PARSE_ARGV", arguments.len()) {
        (true, 6) => {
            unsigned(&arguments[1]).ok_or_else(|| cat!(" index '", arguments[1], "' is not an unsigned integer"))?
        }
        (false, 5) => count_in("_FUNCTION_ARGNC")?,
        (true, _) => return Err(" must be called with exactly 6 arguments.".into()),
        (false, _) => return Err(" must be called with exactly 5 arguments.".into()),
    };
    let count = count_in("ARGC")?;
    let argument = |position: usize| {
        let name = cx.argument_symbol(position);
        cx.get_symbol(name).cloned().ok_or_else(|| cat!(" called with ARGV", position, " not set"))
    };
    (first..count).map(argument).collect()
}
