//! `list(SORT)`.

use std::borrow::Cow;

use interpreter::prelude::*;

use super::{Callback, edit};

/// Each option with its values; the first is the default. A comparator may have any name.
const OPTIONS: [(&str, &[&str]); 4] = [
    ("COMPARE", &["STRING", "FILE_BASENAME", "NATURAL"]),
    ("CASE", &["SENSITIVE", "INSENSITIVE"]),
    ("ORDER", &["ASCENDING", "DESCENDING"]),
    ("COMPARATOR", &[]),
];

fn parse(arguments: &[Value]) -> std::result::Result<[Option<&Value>; 4], Value> {
    let mut chosen = [None; 4];
    for pair in arguments.chunks(2) {
        let option = cat!("option \"", pair[0], "\"");
        let index = OPTIONS.iter().position(|(name, _)| pair[0] == name).ok_or_else(|| cat!(option, " is unknown."))?;
        if chosen[index].is_some() {
            return Err(cat!(option, " has been specified multiple times."));
        }
        if matches!(index, 0 | 3) && chosen[3 - index].is_some() {
            return Err(cat!(option, " is incompatible with \"", OPTIONS[3 - index].0, "\"."));
        }
        let (value, known) = (pair.get(1).ok_or_else(|| cat!("missing argument for ", option, "."))?, OPTIONS[index].1);
        if !known.is_empty() && !known.contains(&value.keyword()) {
            return Err(cat!("value \"", value, "\" for ", option, " is invalid."));
        }
        chosen[index] = Some(value);
    }
    Ok(chosen)
}

pub fn sort(cx: &mut Context, arguments: &[Value]) -> Result {
    let chosen = parse(&arguments[1..]).map_err(|problem| Error::usage(cat!("sub-command SORT ", problem)))?;
    let has = |word: &str| chosen[..3].iter().flatten().any(|value| *value == word);
    let (by_name, is_natural, folds_case) = (has("FILE_BASENAME"), has("NATURAL"), has("INSENSITIVE"));
    edit(cx, &arguments[0], |cx, elements| {
        let comparator = chosen[3].map(|name| Callback::new(cx, "sub-command SORT, COMPARATOR", name)).transpose()?;
        if comparator.is_none() && !by_name && !folds_case && !is_natural {
            elements.sort_unstable();
            if has("DESCENDING") {
                elements.reverse();
            }
            return Ok(());
        }
        let key = |element: &[u8]| {
            let key = Value::new(if by_name { path::name(element) } else { element });
            if folds_case { key.lower() } else { key }
        };
        let mut keyed: Vec<(Value, Cow<[u8]>)> = elements.drain(..).map(|element| (key(&element), element)).collect();
        let is_descending = has("DESCENDING");
        let mut precedes = |left: &(Value, _), right: &(Value, _)| {
            let (left, right) = if is_descending { (&right.0, &left.0) } else { (&left.0, &right.0) };
            match &comparator {
                Some(comparator) => ask(cx, comparator, left, right),
                None if is_natural => Ok(text::compare_naturally(left, right).is_lt()),
                None => Ok(left < right),
            }
        };
        introsort(&mut keyed, &mut precedes)?;
        elements.extend(keyed.into_iter().map(|(_, element)| element));
        Ok(())
    })
}

fn ask(cx: &mut Context, comparator: &Callback, left: &[u8], right: &[u8]) -> Result<bool> {
    let precedes = comparator.holds(cx, &[left, right])?;
    if precedes && comparator.holds(cx, &[right, left])? {
        return Err(Error::usage(
            "sub-command SORT, COMPARATOR: function does not induce a strict weak ordering. The comparator returned \
             TRUE for both (a, b) and (b, a).",
        ));
    }
    Ok(precedes)
}

type Precedes<'a, T> = dyn FnMut(&T, &T) -> Result<bool> + 'a;

/// Sorts with the steps of GCC's `std::sort`, which decide where CMake leaves equal elements.
fn introsort<T>(items: &mut [T], precedes: &mut Precedes<T>) -> Result {
    partition(items, 2 * items.len().max(1).ilog2(), precedes)?;
    for next in 1..items.len() {
        let mut place = if next < SHORT && precedes(&items[next], &items[0])? { 0 } else { next };
        while place > 0 && precedes(&items[next], &items[place - 1])? {
            place -= 1;
        }
        items[place..=next].rotate_right(1);
    }
    Ok(())
}

/// Runs of this length are left to the insertion sort.
const SHORT: usize = 16;

fn partition<T>(mut items: &mut [T], mut depth: u32, precedes: &mut Precedes<T>) -> Result {
    while items.len() > SHORT {
        let Some(deeper) = depth.checked_sub(1) else { return heapsort(items, precedes) };
        depth = deeper;
        let (first, middle, last) = (1, items.len() / 2, items.len() - 1);
        let (low, high) = if precedes(&items[first], &items[middle])? { (first, middle) } else { (middle, first) };
        let median = if precedes(&items[high], &items[last])? {
            high
        } else if precedes(&items[low], &items[last])? {
            last
        } else {
            low
        };
        items.swap(0, median);
        let (mut left, mut right) = (1, last);
        loop {
            while left < last && precedes(&items[left], &items[0])? {
                left += 1;
            }
            while right > 0 && precedes(&items[0], &items[right])? {
                right -= 1;
            }
            if left >= right {
                break;
            }
            items.swap(left, right);
            (left, right) = (left + 1, right - 1);
        }
        let (before, after) = items.split_at_mut(left);
        partition(after, depth, precedes)?;
        items = before;
    }
    Ok(())
}

fn heapsort<T>(items: &mut [T], precedes: &mut Precedes<T>) -> Result {
    let mut sink = |heap: &mut [T], mut parent: usize| {
        while let Some(mut child) = Some(2 * parent + 1).filter(|&child| child < heap.len()) {
            child += usize::from(child + 1 < heap.len() && precedes(&heap[child], &heap[child + 1])?);
            if !precedes(&heap[parent], &heap[child])? {
                break;
            }
            heap.swap(parent, child);
            parent = child;
        }
        Ok(())
    };
    (0..items.len() / 2).rev().try_for_each(|parent| sink(items, parent))?;
    (1..items.len()).rev().try_for_each(|end| {
        items.swap(0, end);
        sink(&mut items[..end], 0)
    })
}
