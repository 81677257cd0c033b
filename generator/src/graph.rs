//! The build as steps, whatever tool runs them. Paths are relative to the top build folder when they lie in it.

use std::sync::Arc;

use model::{Value, shell};

#[derive(Clone, Debug, Default)]
pub struct Step {
    pub outputs: Vec<Value>,
    /// Outputs that the command does not get by name.
    pub side_outputs: Vec<Value>,
    pub inputs: Vec<Value>,
    /// Files that make the step run again, and that the command does not get by name.
    pub triggers: Vec<Value>,
    /// What must merely exist first.
    pub waits: Vec<Value>,
    /// One more file that the recipe can name.
    pub related: Option<Value>,
    /// A file, made during the build, that adds the modules which the step makes and reads.
    pub dyndep: Option<Value>,
    /// Names some steps that may read files which commands before them change without saying so.
    pub late_group: Option<Value>,
    /// `None` for a step that only gives its inputs a name.
    pub recipe: Option<Arc<Recipe>>,
}

impl Step {
    pub fn alias(name: Value, inputs: Vec<Value>) -> Step {
        Step { outputs: vec![name], inputs, ..Step::default() }
    }

    pub fn output_folder(&self) -> Value {
        self.outputs.first().map(|file| model::path::parent(file).into()).unwrap_or_default()
    }

    /// The command as a shell runs it from the top build folder.
    pub fn command(&self) -> Option<Value> {
        self.recipe.as_ref().map(|recipe| recipe.command.fill(self))
    }
}

/// How steps run. The sources of one target and language share one.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub command: Line,
    pub description: Line,
    /// A Makefile fragment in which the command lists what it read.
    pub depfile: Option<Line>,
    /// The depfile is an output too, so it must stay.
    pub keeps_depfile: bool,
    /// The depfile may list files with characters that the build tool misreads there.
    pub searches_odd_folders: bool,
    /// A file that is written before the command runs, and its content.
    pub response: Option<(Line, Line)>,
    /// The command for `compile_commands.json`.
    pub listed: Option<Line>,
    pub pool: Option<Value>,
    /// The command takes its turns from make's job server.
    pub shares_job_server: bool,
    /// The command may leave its outputs untouched, and then nothing after it has to run.
    pub may_keep_outputs: bool,
    /// The command writes the build files.
    pub regenerates: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Text(Vec<u8>),
    Inputs,
    Outputs,
    /// The folder of the first output.
    OutputFolder,
    Related,
    /// Ends a command that has a shell of its own.
    End,
}

/// Shell text with places for a step's files.
#[derive(Clone, Debug, Default)]
pub struct Line(pub Vec<Piece>);

impl Line {
    pub fn of(text: impl AsRef<[u8]>) -> Line {
        Line(vec![Piece::Text(text.as_ref().to_vec())])
    }

    /// The file whose name is that of the step's output and a suffix.
    pub fn beside_output(suffix: &str) -> Line {
        Line(vec![Piece::Outputs, Piece::Text(suffix.into())])
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|piece| matches!(piece, Piece::Text(text) if text.is_empty()))
    }

    /// The length of the text alone.
    pub fn len(&self) -> usize {
        self.0.iter().map(|piece| if let Piece::Text(text) = piece { text.len() } else { 0 }).sum()
    }

    fn tail(&mut self) -> &mut Vec<u8> {
        if !matches!(self.0.last(), Some(Piece::Text(_))) {
            self.0.push(Piece::Text(Vec::new()));
        }
        match self.0.last_mut() {
            Some(Piece::Text(text)) => text,
            _ => unreachable!("the last piece was just made text"),
        }
    }

    fn separate(&mut self) -> &mut Vec<u8> {
        let needs_space = !self.is_empty();
        let tail = self.tail();
        if needs_space && (!tail.ends_with(b" ") || tail.ends_with(b"\\ ")) {
            tail.push(b' ');
        }
        tail
    }

    /// Continues the line with no space.
    pub fn attach(&mut self, text: impl AsRef<[u8]>) -> &mut Line {
        self.tail().extend_from_slice(text.as_ref());
        self
    }

    pub fn attach_line(&mut self, other: &Line) -> &mut Line {
        for piece in &other.0 {
            match piece {
                Piece::Text(text) => self.tail().extend_from_slice(text),
                place => self.0.push(place.clone()),
            }
        }
        self
    }

    /// Adds shell text as it is.
    pub fn text(&mut self, text: impl AsRef<[u8]>) -> &mut Line {
        let text = text.as_ref().trim_ascii_start();
        if !text.is_empty() {
            self.separate().extend_from_slice(text);
        }
        self
    }

    /// Adds text that CMake hands to the build tool unescaped, where `$$` is a dollar and `$name` is nothing.
    pub fn build_text(&mut self, text: &[u8]) -> &mut Line {
        let (mut plain, mut rest) = (Vec::new(), text);
        while let Some(at) = memchr::memchr(b'$', rest) {
            plain.extend_from_slice(&rest[..at]);
            rest = &rest[at + 1..];
            let name = rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)).count();
            match rest.first() {
                Some(&escaped @ (b'$' | b' ' | b':')) => (_, rest) = (plain.push(escaped), &rest[1..]),
                Some(b'{') if rest.contains(&b'}') => {
                    rest = &rest[memchr::memchr(b'}', rest).map_or(0, |end| end + 1)..]
                }
                _ if name > 0 => rest = &rest[name..],
                _ => plain.push(b'$'),
            }
        }
        plain.extend_from_slice(rest);
        self.text(plain)
    }

    /// Adds one argument, quoted as it needs.
    pub fn word(&mut self, word: impl AsRef<[u8]>) -> &mut Line {
        shell::write_word(self.separate(), word.as_ref());
        self
    }

    pub fn words<T: AsRef<[u8]>>(&mut self, words: impl IntoIterator<Item = T>) -> &mut Line {
        words.into_iter().fold(self, Line::word)
    }

    /// Adds a flag with its argument joined to it, such as `-I` and a directory.
    pub fn flag(&mut self, flag: impl AsRef<[u8]>, argument: &[u8]) -> &mut Line {
        let tail = self.separate();
        tail.extend_from_slice(flag.as_ref());
        shell::write_word(tail, argument);
        self
    }

    pub fn line(&mut self, other: &Line) -> &mut Line {
        if !other.is_empty() {
            self.separate();
        }
        self.attach_line(other)
    }

    /// Adds a command that runs if those before it succeed.
    pub fn then(&mut self, other: &Line) -> &mut Line {
        if !self.is_empty() && !other.is_empty() && self.0.last() != Some(&Piece::End) {
            self.text("&&");
        }
        self.line(other)
    }

    /// The parts that have a shell each.
    pub fn commands(&self) -> impl Iterator<Item = Line> {
        self.0.split(|piece| *piece == Piece::End).map(|pieces| Line(pieces.to_vec())).filter(|line| !line.is_empty())
    }

    /// The text with a step's files in their places.
    pub fn fill(&self, step: &Step) -> Value {
        self.fill_with(step, shell::write_word)
    }

    /// The name of a file that the line stands for, which unlike shell text has no quotes.
    pub fn file(&self, step: &Step) -> Value {
        self.fill_with(step, Vec::extend_from_slice)
    }

    fn fill_with(&self, step: &Step, write: fn(&mut Vec<u8>, &[u8])) -> Value {
        let mut out = Vec::with_capacity(self.len() + 128);
        for piece in &self.0 {
            let files = match piece {
                Piece::Text(text) => {
                    out.extend_from_slice(text);
                    continue;
                }
                Piece::End => {
                    out.extend_from_slice(b" || exit\n");
                    continue;
                }
                Piece::Inputs => &step.inputs[..],
                Piece::Outputs => &step.outputs,
                Piece::OutputFolder => &[step.output_folder()],
                Piece::Related => step.related.as_slice(),
            };
            for (position, file) in files.iter().enumerate() {
                out.extend_from_slice(&b" "[..position.min(1)]);
                write(&mut out, file);
            }
        }
        out.into()
    }
}
