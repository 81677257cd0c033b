//! What a test says of itself in its output: `<CTestLabel>`, `<CTestDetails>` and `<CTestMeasurement>`.

use model::{ByteSlice, Value, cat};

const TAGS: [&str; 4] = ["CTestLabel", "CTestDetails", "CTestMeasurement", "DartMeasurement"];

pub struct Measurement {
    pub kind: Value,
    pub name: Value,
    pub value: Value,
}

#[derive(Default)]
pub struct Markup {
    pub labels: Vec<Value>,
    /// Replaces the status `Completed`.
    pub details: Option<Value>,
    pub measurements: Vec<Measurement>,
    /// The output without those elements, if it has any.
    pub rest: Option<Vec<u8>>,
}

impl Markup {
    pub fn read(output: &[u8]) -> Markup {
        let mut markup = Markup::default();
        for tag in TAGS {
            let (start, end) = (cat!("<", tag), cat!("</", tag, ">"));
            let pieces: Vec<_> = markup.rest.as_deref().unwrap_or(output).split_str(&end).collect();
            let Some((last, closed)) = pieces.split_last().filter(|(_, closed)| !closed.is_empty()) else { continue };
            let mut rest = Vec::new();
            for piece in closed {
                let element =
                    piece.rsplit_once_str(&start).and_then(|(before, rest)| Some((before, rest.split_once_str(">")?)));
                let Some((before, (attributes, content))) = element else {
                    rest.extend_from_slice(&cat!(piece, end));
                    continue;
                };
                rest.extend_from_slice(before);
                match (tag, attribute(attributes, "type").zip(attribute(attributes, "name"))) {
                    ("CTestLabel", _) => markup.labels.push(content.into()),
                    ("CTestDetails", _) => markup.details = Some(content.into()),
                    (_, Some((kind, name))) => {
                        markup.measurements.push(Measurement { kind, name, value: content.into() })
                    }
                    _ => {}
                }
            }
            rest.extend_from_slice(last);
            markup.rest = Some(rest);
        }
        markup
    }
}

fn attribute(attributes: &[u8], name: &str) -> Option<Value> {
    Some(attributes.split_once_str(&cat!(name, "=\""))?.1.split_once_str("\"")?.0.into())
}
