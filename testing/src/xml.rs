//! The results as XML: JUnit, and the files of a dashboard.

use std::borrow::Cow;
use std::fmt::Write;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use interpreter::host::Exit;
use model::{ByteSlice, CMAKE_VERSION, Value, cat, list, path};

use crate::catalog::Test;
use crate::markup::Measurement;
use crate::memcheck::Findings;
use crate::outcome::{Outcome, Verdict};
use crate::report::Results;
use crate::session::Session;
use crate::{Truncation, launch};

/// Text for an element or an attribute. What XML cannot hold is spelled out, as ctest does.
fn escaped(text: &[u8]) -> String {
    let mut out = String::new();
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '&' => out += "&amp;",
                '<' => out += "&lt;",
                '>' => out += "&gt;",
                '"' => out += "&quot;",
                '\t' | '\n' | '\r' => out.push(character),
                ..' ' | '\u{fffe}' | '\u{ffff}' => out += &format!("[NON-XML-CHAR-0x{:X}]", u32::from(character)),
                _ => out.push(character),
            }
        }
        chunk.invalid().iter().for_each(|byte| out += &format!("[NON-UTF-8-BYTE-0x{byte:X}]"));
    }
    out
}

struct Document {
    text: String,
    depth: usize,
}

type Attributes<'a> = &'a [(&'a str, Value)];

impl Document {
    fn write(body: impl FnOnce(&mut Document)) -> String {
        let mut document = Document { text: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".into(), depth: 0 };
        body(&mut document);
        document.text
    }

    fn open(&mut self, name: &str, attributes: Attributes) {
        let _ = write!(self.text, "{}<{name}", "\t".repeat(self.depth));
        attributes.iter().for_each(|(name, value)| _ = write!(self.text, " {name}=\"{}\"", escaped(value)));
    }

    fn empty(&mut self, name: &str, attributes: Attributes) {
        self.open(name, attributes);
        self.text += "/>\n";
    }

    fn leaf(&mut self, name: &str, attributes: Attributes, content: impl AsRef<[u8]>) {
        self.open(name, attributes);
        let _ = writeln!(self.text, ">{}</{name}>", escaped(content.as_ref()));
    }

    fn element(&mut self, name: &str, attributes: Attributes, body: impl FnOnce(&mut Document)) {
        self.open(name, attributes);
        self.text += ">\n";
        self.depth += 1;
        body(self);
        self.depth -= 1;
        let _ = writeln!(self.text, "{}</{name}>", "\t".repeat(self.depth));
    }

    fn measurement(&mut self, kind: impl Into<Value>, name: impl Into<Value>, value: impl AsRef<[u8]>) {
        self.element("NamedMeasurement", &[("type", kind.into()), ("name", name.into())], |xml| {
            xml.leaf("Value", &[], value)
        });
    }
}

fn seconds(time: Duration) -> Value {
    format!("{:.6}", time.as_secs_f64()).into()
}

impl Session<'_> {
    fn kept_output<'o>(&self, outcome: &'o Outcome) -> Cow<'o, [u8]> {
        let (output, limit) = (
            outcome.markup.rest.as_ref().unwrap_or(&outcome.output),
            self.output_limits[usize::from(outcome.is_failure())],
        );
        if limit == 0 || output.len() <= limit || output.contains_str("CTEST_FULL_OUTPUT") {
            return output.into();
        }
        let boundary =
            |at: usize| (at.saturating_sub(3)..=at).rev().find(|&at| output[at] & 0xC0 != 0x80).unwrap_or(at);
        let (head, tail) =
            (|length| &output[..boundary(length)], |length: usize| &output[boundary(output.len() - length.max(1))..]);
        let note =
            cat!("[This part of the test output was removed since it exceeds the threshold of ", limit, " bytes.]\n");
        Cow::Owned(
            match self.run.display.truncation {
                Truncation::Tail => cat!(head(limit), "...\n", note),
                Truncation::Middle => cat!(head(limit / 2), "...\n", note, "...", tail(limit / 2)),
                Truncation::Head => cat!(note, "...", tail(limit)),
            }
            .to_vec(),
        )
    }

    fn setting(&self, name: &str, otherwise: &str) -> Value {
        self.configuration.get(name).cloned().unwrap_or(otherwise.into())
    }

    pub fn junit(&self, results: &Results, start: SystemTime, time: Duration) -> String {
        let status = |outcome: &Outcome| match outcome.verdict {
            Verdict::Passed => "run",
            Verdict::Disabled => "disabled",
            Verdict::NotRun | Verdict::Skipped => "notrun",
            _ => "fail",
        };
        let count = |wanted: &str| results.iter().filter(|(_, outcome)| status(outcome) == wanted).count().into();
        let suite = [
            ("name", self.setting("BuildName", "(empty)")),
            ("tests", results.len().into()),
            ("failures", count("fail")),
            ("disabled", count("disabled")),
            ("skipped", count("notrun")),
            ("hostname", self.setting("Site", "")),
            ("time", time.as_secs().into()),
            ("timestamp", self.format_time(start, "%Y-%m-%dT%H:%M:%S")),
        ];
        let case = |xml: &mut Document, (test, outcome): &(&Test, Outcome)| {
            let names = [("name", test.name.clone()), ("classname", test.name.clone())];
            xml.element(
                "testcase",
                &[&names[..], &[("time", seconds(outcome.time)), ("status", status(outcome).into())]].concat(),
                |xml| {
                    match status(outcome) {
                        "notrun" => xml.empty("skipped", &[("message", outcome.status.clone())]),
                        "fail" => xml.empty("failure", &[("message", outcome.verdict.name())]),
                        _ => {}
                    }
                    match list::join(outcome.labels(test)) {
                        labels if labels.is_empty() => xml.empty("properties", &[]),
                        labels => xml.element("properties", &[], |xml| {
                            xml.empty("property", &[("name", "cmake_labels".into()), ("value", labels)])
                        }),
                    }
                    xml.leaf("system-out", &[], self.kept_output(outcome));
                },
            );
        };
        Document::write(|xml| {
            xml.element("testsuite", &suite, |xml| results.iter().for_each(|result| case(xml, result)))
        })
    }

    /// `Test.xml`, or with `findings` `DynamicAnalysis.xml`.
    pub fn dashboard(
        &self,
        stamp: Value,
        results: &Results,
        start: SystemTime,
        findings: Option<&[Findings]>,
    ) -> String {
        let (system, end) = (self.host.system(), self.host.now());
        let site = [
            ("BuildName", self.setting("BuildName", "(empty)")),
            ("BuildStamp", stamp),
            ("Name", self.setting("Site", "(empty)")),
            ("Generator", cat!("ctest-", CMAKE_VERSION)),
            ("OSName", system.name),
            ("Hostname", system.host_name),
            ("OSRelease", system.release),
            ("OSVersion", system.version),
            ("OSPlatform", system.machine),
        ];
        let moment = |xml: &mut Document, side: &str, time: SystemTime| {
            xml.leaf(&format!("{side}DateTime"), &[], self.date(time));
            xml.leaf(
                &format!("{side}TestTime"),
                &[],
                cat!(time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()),
            );
        };
        let body = |xml: &mut Document| {
            moment(xml, "Start", start);
            xml.element("TestList", &[], |xml| {
                results.iter().for_each(|(test, _)| xml.leaf("Test", &[], cat!(self.place(test), "/", test.name)))
            });
            for (position, (test, outcome)) in results.iter().enumerate() {
                self.dashboard_test(xml, test, outcome, findings.map(|findings| &findings[position]));
            }
            if let Some(findings) = findings {
                let kinds = Findings::total(findings).into_keys();
                xml.element("DefectList", &[], |xml| kinds.for_each(|kind| xml.empty("Defect", &[("Type", kind)])));
            }
            moment(xml, "End", end);
            xml.leaf("ElapsedMinutes", &[], cat!(end.duration_since(start).unwrap_or_default().as_secs() / 60));
        };
        Document::write(|xml| {
            xml.element("Site", &site, |xml| match &self.checker {
                Some(checker) => xml.element("DynamicAnalysis", &[("Checker", checker.name().into())], body),
                None => xml.element("Testing", &[], body),
            });
        })
    }

    fn place(&self, test: &Test) -> Value {
        match path::within(&test.directory, &self.top) {
            Some([]) => ".".into(),
            Some(rest) => cat!("./", rest),
            None => test.directory.clone(),
        }
    }

    fn dashboard_test(&self, xml: &mut Document, test: &Test, outcome: &Outcome, findings: Option<&Findings>) {
        let status = match outcome.verdict {
            Verdict::Passed => "passed",
            Verdict::NotRun | Verdict::Skipped | Verdict::Disabled => "notrun",
            _ => "failed",
        };
        xml.element("Test", &[("Status", status.into())], |xml| {
            xml.leaf("Name", &[], &test.name);
            xml.leaf("Path", &[], self.place(test));
            xml.leaf("FullName", &[], cat!(self.place(test), "/", test.name));
            xml.leaf("FullCommandLine", &[], launch::shown(&outcome.command));
            xml.element("Results", &[], |xml| match findings {
                Some(findings) => findings
                    .defects
                    .iter()
                    .for_each(|(kind, count)| xml.leaf("Defect", &[("type", kind.clone())], cat!(count))),
                None => self.measurements(xml, test, outcome),
            });
            findings.iter().for_each(|findings| xml.leaf("Log", &[], &findings.log));
            if let Some(labels) = Some(outcome.labels(test)).filter(|labels| !labels.is_empty()) {
                xml.element("Labels", &[], |xml| labels.iter().for_each(|label| xml.leaf("Label", &[], label)));
            }
        });
    }

    fn measurements(&self, xml: &mut Document, test: &Test, outcome: &Outcome) {
        for Measurement { kind, name, value } in &outcome.markup.measurements {
            xml.measurement(kind, name, value);
        }
        if let Some(exit) = outcome.exit {
            if outcome.is_failure() {
                xml.measurement("text/string", "Exit Code", outcome.verdict.name());
                xml.measurement("text/string", "Exit Value", cat!(if let Exit::Code(code) = exit { code } else { 0 }));
            }
            xml.measurement("numeric/double", "Execution Time", seconds(outcome.time));
        }
        if !outcome.reason.is_empty() {
            xml.measurement(
                "text/string",
                if outcome.is_failure() { "Fail Reason" } else { "Pass Reason" },
                &outcome.reason,
            );
        }
        xml.measurement("numeric/double", "Processors", cat!(test.processors()));
        xml.measurement(
            "text/string",
            "Completion Status",
            outcome
                .markup
                .details
                .iter()
                .chain([&outcome.status])
                .find(|text| !text.is_empty())
                .map_or(&b"Completed"[..], |text| text),
        );
        xml.measurement("text/string", "Command Line", launch::shown(&outcome.command));
        for measurement in test.list("MEASUREMENT") {
            let (name, value) = measurement.split_once_str("=").unwrap_or((&measurement, b"1"));
            xml.measurement("text/string", name, value);
        }
        xml.element("Measurement", &[], |xml| xml.leaf("Value", &[], self.kept_output(outcome)));
    }
}
