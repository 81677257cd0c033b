//! Calling commands from Rust.

use interpreter::prelude::*;

/// A `Vec<Value>` from texts and lists of them.
#[macro_export]
macro_rules! words {
    ($($word:expr),* $(,)?) => {{
        let mut words = Vec::new();
        $($crate::Words::add_to(&$word, &mut words);)*
        words
    }};
}

/// Calls a command as a script would, so a project's override of it applies.
#[macro_export]
macro_rules! invoke {
    ($cx:expr, $command:expr $(, $word:expr)* $(,)?) => {{
        let arguments = $crate::words![$($word),*];
        $cx.call($command, &arguments)
    }};
}

/// One argument or several, for [`invoke!`].
pub trait Words {
    fn add_to(&self, arguments: &mut Vec<Value>);
}

macro_rules! one_word {
    ($($kind:ty),*) => {$(
        impl Words for $kind {
            fn add_to(&self, arguments: &mut Vec<Value>) {
                arguments.push(Value::new(self));
            }
        }
    )*};
}
one_word!(str, String, Value);

impl<T: Words + ?Sized> Words for &T {
    fn add_to(&self, arguments: &mut Vec<Value>) {
        (**self).add_to(arguments);
    }
}

impl<T: Words> Words for [T] {
    fn add_to(&self, arguments: &mut Vec<Value>) {
        self.iter().for_each(|word| word.add_to(arguments));
    }
}

impl<T: Words, const N: usize> Words for [T; N] {
    fn add_to(&self, arguments: &mut Vec<Value>) {
        self[..].add_to(arguments);
    }
}

impl<T: Words> Words for Vec<T> {
    fn add_to(&self, arguments: &mut Vec<Value>) {
        self[..].add_to(arguments);
    }
}

impl<T: Words> Words for Option<T> {
    fn add_to(&self, arguments: &mut Vec<Value>) {
        self.as_slice().add_to(arguments);
    }
}
