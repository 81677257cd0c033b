//! The share of a make's job server that the running tests take. The first runs on the token of rtest itself.

use jobserver::{Acquired, Client, HelperThread};

pub struct Tokens {
    helper: HelperThread,
    held: Vec<Acquired>,
    is_asking: bool,
}

impl Tokens {
    /// `deliver` gets each token that was asked for on another thread, and must bring it to [`Tokens::receive`].
    pub fn new(server: &Client, deliver: impl Fn(Acquired) + Send + 'static) -> Option<Tokens> {
        let helper = server.clone().into_helper_thread(move |token| token.into_iter().for_each(&deliver)).ok()?;
        Some(Tokens { helper, held: Vec::new(), is_asking: false })
    }

    /// Whether one more test may run. If not, a token is asked for.
    pub fn allow(&mut self, running: usize) -> bool {
        let is_short = running > self.held.len();
        if is_short && !std::mem::replace(&mut self.is_asking, true) {
            self.helper.request_token();
        }
        !is_short
    }

    pub fn receive(&mut self, token: Acquired) {
        self.held.push(token);
        self.is_asking = false;
    }

    pub fn return_spare(&mut self, running: usize) {
        self.held.truncate(running.saturating_sub(1));
    }
}
