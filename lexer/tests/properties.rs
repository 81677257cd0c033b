use lexer::{Kind, Lexer};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn tokens_cover_every_byte_once_and_know_their_line(source in prop::collection::vec(prop::sample::select(b"a1 \t\r\n()#\"\\[]=$;\0\xff".to_vec()), 0..40)) {
        let mut end = 0;
        for token in Lexer::new(&source) {
            prop_assert!(token.span.start == end && token.span.end > end);
            prop_assert!(token.span.start <= token.content.start && token.content.end <= token.span.end);
            prop_assert_eq!(token.line as usize, source[..end as usize].split(|&byte| byte == b'\n').count());
            end = token.span.end;
        }
        prop_assert_eq!(end as usize, source.len());
    }

    #[test]
    fn a_bracket_argument_holds_any_text(text in r#"[a\]\["\\#=][a\]\["\\#\n]{0,12}a"#) {
        let source = format!("[==[{text}]==]");
        let tokens: Vec<_> = Lexer::new(source.as_bytes()).map(|token| (token.kind, token.content.of(source.as_bytes()))).collect();
        prop_assert_eq!(tokens, [(Kind::Bracket, text.as_bytes())]);
    }
}
