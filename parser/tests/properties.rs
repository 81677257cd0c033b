use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PIECES: [&str; 16] =
    ["set", "(", ")", " ", "\n", "a", "\"", "\\", "#", "[[", "]]", "#[[", "$(", "=", "\0", "set(a)\n"];

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_a_tree_inside_the_text(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..24)) {
        let source = pieces.concat();
        let tree = parser::parse(source.as_bytes());
        for command in &tree.commands {
            prop_assert!(command.name.start < command.end && command.end as usize <= source.len());
            prop_assert!(tree.arguments_of(command).iter().all(|argument| argument.text(source.as_bytes()).len() < source.len()));
        }
        prop_assert!(tree.problems.iter().all(|problem| problem.span.end as usize <= source.len()));
    }
}
