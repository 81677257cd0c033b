use model::{Value, list};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The rule as the language states it, one character at a time.
fn split_slowly(text: &str) -> Vec<Value> {
    let (mut elements, mut current, mut nesting) = (Vec::new(), String::new(), 0);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        nesting += i32::from(character == '[') - i32::from(character == ']');
        match character {
            '\\' if characters.next_if_eq(&';').is_some() => current.push(';'),
            ';' if nesting == 0 => elements.push(std::mem::take(&mut current).into()),
            _ => current.push(character),
        }
    }
    elements.extend((!text.is_empty()).then(|| current.into()));
    elements
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn splitting_and_the_index_follow_the_rule(text in r"[ab;;\[\]\\]{0,30}", repeats in prop::sample::select(vec![1, 20])) {
        let text = text.repeat(repeats);
        let (value, expected) = (Value::new(&text), split_slowly(&text));
        prop_assert_eq!(&value.all_elements().collect::<Vec<_>>(), &expected);
        prop_assert_eq!((value.element_count(), value.element(2)), (expected.len(), expected.get(2).cloned()));
        prop_assert!(!value.is_tidy_list() || list::join(value.elements()) == value);
    }

    #[test]
    fn popping_leaves_the_other_elements(text in r"[ab;;]{0,30}|[ab;;\[\]\\]{0,30}", count in 1..3usize) {
        let text = text.repeat(20);
        let (mut front, mut back, expected) = (Value::new(&text), Value::new(&text), split_slowly(&text));
        prop_assert!(front.pop_front(count).iter().eq(expected.iter().take(count)));
        prop_assert!(back.pop_back(count).iter().eq(expected.iter().rev().take(count)));
        prop_assert_eq!(front, list::join(expected.iter().skip(count)));
        prop_assert_eq!(back, list::join(&expected[..expected.len().saturating_sub(count)]));
    }
}

/// Sorting may panic on an order that is not one.
#[test]
fn the_natural_order_is_total() {
    let words = (0..4u32).flat_map(|length| (0..5usize.pow(length)).map(move |number| (length, number)));
    let spell = |(length, number): (u32, usize)| (0..length).map(|at| b"019.a"[number / 5usize.pow(at) % 5]).collect();
    let mut words: Vec<Vec<u8>> = words.map(spell).collect();
    words.sort_by(|left, right| model::text::compare_naturally(left, right));
    for (position, left) in words.iter().enumerate() {
        assert!(words[position + 1..].iter().all(|right| model::text::compare_naturally(left, right).is_lt()));
    }
}
