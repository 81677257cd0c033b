//! The structure of text with generator expressions in it.

/// How deep expressions may nest. Real ones stay below twenty.
pub const DEEPEST: usize = 2000;

pub enum Node<'t> {
    Text(&'t [u8]),
    Call(Call<'t>),
}

pub struct Call<'t> {
    /// From `$<` to `>`.
    pub written: &'t [u8],
    pub name: Vec<Node<'t>>,
    pub parameters: Vec<Vec<Node<'t>>>,
}

impl<'t> Call<'t> {
    /// The name, unless it is computed.
    pub fn plain_name(&self) -> Option<&'t [u8]> {
        if let [Node::Text(name)] = self.name[..] { Some(name) } else { None }
    }

    fn current(&mut self) -> &mut Vec<Node<'t>> {
        self.parameters.last_mut().unwrap_or(&mut self.name)
    }
}

/// An expression that is never closed stays text. `None` when the nesting is deeper than [`DEEPEST`].
pub fn parse(text: &[u8]) -> Option<Vec<Node<'_>>> {
    let empty = || Call { written: &[], name: Vec::new(), parameters: Vec::new() };
    // The open calls with their starts, below one that stands for the whole text.
    let (mut open, mut call, mut start) = (Vec::new(), empty(), 0);
    let (mut at, mut plain) = (0, 0);
    while at < text.len() {
        let width = match text[at] {
            b'$' if text.get(at + 1) == Some(&b'<') => 2,
            b'>' if !open.is_empty() => 1,
            b':' if !open.is_empty() && call.parameters.is_empty() => 1,
            b',' if !call.parameters.is_empty() => 1,
            _ => {
                at += 1;
                continue;
            }
        };
        if plain < at {
            call.current().push(Node::Text(&text[plain..at]));
        }
        match text[at] {
            b'$' if open.len() >= DEEPEST => return None,
            b'$' => open.push((std::mem::replace(&mut call, empty()), std::mem::replace(&mut start, at))),
            b'>' => {
                let (outer, outer_start) = open.pop()?;
                let closed = Call { written: &text[start..=at], ..std::mem::replace(&mut call, outer) };
                call.current().push(Node::Call(closed));
                start = outer_start;
            }
            _ => call.parameters.push(Vec::new()),
        }
        at += width;
        plain = at;
    }
    if plain < at {
        call.current().push(Node::Text(&text[plain..]));
    }
    let mut unclosed = open.into_iter().map(|(outer, _)| outer).chain([call]);
    let mut nodes = unclosed.next()?.name;
    for call in unclosed {
        nodes.extend([Node::Text(b"$<")].into_iter().chain(call.name));
        for (position, parameter) in call.parameters.into_iter().enumerate() {
            nodes.extend([Node::Text(if position == 0 { b":" } else { b"," })].into_iter().chain(parameter));
        }
    }
    Some(nodes)
}
