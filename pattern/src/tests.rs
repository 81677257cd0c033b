use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn groups(pattern: &str, text: &str) -> Option<Vec<String>> {
    let captures = Pattern::new(pattern.as_bytes()).unwrap().search(text.as_bytes(), 0)?;
    Some((0..3).map(|group| String::from_utf8_lossy(captures.text(group, text.as_bytes())).into()).collect())
}

#[test]
fn the_first_alternative_that_fits_wins() {
    assert_eq!(groups("(a|ab)(c|bcd)", "abcd").unwrap(), ["abcd", "a", "bcd"]);
}

#[test]
fn a_group_keeps_its_text_from_an_earlier_round() {
    assert_eq!(groups("((a)|b)+", "ab").unwrap(), ["ab", "b", "a"]);
}

#[test]
fn braces_and_escaped_letters_are_literal() {
    assert_eq!(groups(r"\d{2}", "12 d{2}").unwrap()[0], "d{2}");
}

#[test]
fn faulty_patterns_name_their_fault() {
    let cases = [("a**", Error::NestedRepetition), ("(a*)*", Error::EmptyOperand), ("[b-a]", Error::InvalidRange)];
    for (source, error) in cases {
        assert_eq!(Pattern::new(source.as_bytes()).unwrap_err(), error);
    }
}

#[test]
fn exponential_and_deep_searches_finish() {
    assert_eq!(groups("^(a+)+$", &("a".repeat(5000) + "b")), None);
    assert_eq!(groups("(.|\n)*", &"ab\n".repeat(100_000)).unwrap()[0].len(), 300_000);
}

fn patterns() -> impl Strategy<Value = String> {
    let pieces = ["a", "b", "c", "a", "b", ".", "[ab]", "[^a]", "(", ")", "(a", "b)", "|", "*", "+", "?", "^", "$"];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..10).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn both_engines_find_the_same_matches(source in patterns(), text in "[abc]{0,8}", old in any::<bool>()) {
        let (Ok(fresh), Ok(promoted)) = (Pattern::new(source.as_bytes()), Pattern::new(source.as_bytes())) else {
            return Ok(());
        };
        prop_assert!(promoted.automaton.get_or_init(|| Automaton::new(source.as_bytes())).is_some());
        let anchor = if old { Anchor::EachSearch } else { Anchor::Text };
        let matches = |pattern: &Pattern| pattern.matches(text.as_bytes(), anchor).collect::<Vec<_>>();
        prop_assert_eq!(matches(&fresh), matches(&promoted));
    }

    #[test]
    fn quoted_text_matches_itself(text in prop::collection::vec(1..=255u8, 0..12)) {
        let mut source = Vec::new();
        quote(&text, &mut source);
        prop_assert_eq!(Pattern::new(&source).unwrap().search(&text, 0).unwrap().whole(), 0..text.len());
    }

    #[test]
    fn any_bytes_compile_or_are_refused(source in r"[\[\]()|*+?^$\\.a-c-]{0,12}", text in "[a-c-]{0,6}") {
        if let Ok(pattern) = Pattern::new(source.as_bytes()) {
            prop_assert_eq!(pattern.is_match(text.as_bytes()), pattern.matches(text.as_bytes(), Anchor::Text).count() > 0);
        }
    }
}
