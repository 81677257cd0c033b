//! The language server. Each edit starts an evaluation with no effects, and requests are answered from the last one.

mod completion;
mod diagnostics;
mod document;
mod evaluator;
mod hover;
mod navigation;
mod project;
mod subject;

use std::io::{BufRead, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};

use document::{Document, path_of, uri_of};
use engine::analysis::Evaluation;
use engine::{Host, Settings};
use evaluator::Evaluator;
use model::{OrderedMap, OrderedSet, Severity, Value};
use project::Workspace;
use serde_json::{Value as Json, json};
use subject::View;

use crate::framing;

const PARSE_ERROR: i32 = -32700;
const METHOD_NOT_FOUND: i32 = -32601;
const REQUEST_FAILED: i32 = -32803;

enum Event {
    Message(serde_json::Result<Json>),
    /// For the project with this root, from the run with this flag.
    Evaluated(Value, Arc<AtomicBool>, Box<Evaluation>),
    End,
}

#[derive(Default)]
struct Project {
    evaluation: Option<Box<Evaluation>>,
    /// Cancels the evaluation that is under way.
    running: Option<Arc<AtomicBool>>,
    /// The files whose values the last evaluation has, and those that the running one will have.
    sampled: [Vec<Value>; 2],
    is_stale: bool,
    /// Its first evaluation failed in `project()`, as under a preset for a compiler that this machine lacks.
    has_false_start: bool,
    /// The files that show diagnostics of it.
    marked: OrderedSet<Value>,
}

struct Server<W> {
    host: Arc<dyn Host>,
    output: W,
    workspace: Workspace,
    evaluator: Evaluator,
    documents: OrderedMap<Value, Document>,
    /// The root of each open document's project.
    roots: OrderedMap<Value, Value>,
    projects: OrderedMap<Value, Project>,
    /// Requests that wait for their file's first evaluation.
    waiting: Vec<Json>,
    is_shut_down: bool,
}

/// Serves until the editor leaves, and returns the exit status.
pub fn serve(
    host: Arc<dyn Host>,
    settings: Settings,
    mut input: impl BufRead + Send + 'static,
    output: impl Write,
) -> i32 {
    let (events, inbox) = mpsc::channel();
    let evaluator = Evaluator::new(host.clone(), settings.clone(), events.clone());
    std::thread::spawn(move || {
        let messages = std::iter::from_fn(|| framing::receive(&mut input)).map(Event::Message);
        messages.chain([Event::End]).try_for_each(|event| events.send(event).ok())
    });
    let (workspace, (documents, roots, projects, waiting)) =
        (Workspace { settings, ..Workspace::default() }, Default::default());
    let mut server =
        Server { host, output, workspace, evaluator, documents, roots, projects, waiting, is_shut_down: false };
    // All edits that have come in are applied before an evaluation starts.
    while let Ok(event) = inbox.try_recv().or_else(|_| (server.start_evaluations(), inbox.recv()).1) {
        match event {
            Event::Message(Ok(message)) if message["method"] == "exit" => break,
            Event::Message(Ok(message)) => server.receive(message),
            Event::Message(Err(error)) => server.answer(&Json::Null, Err((PARSE_ERROR, error.to_string()))),
            Event::Evaluated(root, flag, evaluation) => server.adopt(&root, &flag, evaluation),
            Event::End => break,
        }
    }
    server.projects.values().filter_map(|project| project.running.as_ref()).for_each(|flag| flag.store(true, Relaxed));
    i32::from(!server.is_shut_down)
}

fn fails_to_start(evaluation: &Evaluation) -> bool {
    let errors =
        evaluation.findings.iter().map(|finding| &finding.diagnostic).filter(|it| it.severity == Severity::Error);
    errors.filter_map(|error| error.origin.as_ref()?.top()).any(|place| place.command.eq_ignore_ascii_case(b"project"))
}

fn capabilities() -> Json {
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": 2, "save": true },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "renameProvider": { "prepareProvider": true },
        "completionProvider": { "triggerCharacters": ["{", "("] },
        "signatureHelpProvider": { "triggerCharacters": ["("], "retriggerCharacters": [" "] },
    });
    json!({ "capabilities": capabilities, "serverInfo": { "name": "rmake", "version": env!("CARGO_PKG_VERSION") } })
}

impl<W: Write> Server<W> {
    // An editor that has gone also ends the input.
    fn send(&mut self, mut message: Json) {
        message["jsonrpc"] = "2.0".into();
        framing::send(&mut self.output, &message).ok();
    }

    fn answer(&mut self, id: &Json, result: Result<Json, (i32, String)>) {
        self.send(match result {
            Ok(result) => json!({ "id": id, "result": result }),
            Err((code, message)) => json!({ "id": id, "error": { "code": code, "message": message } }),
        });
    }

    fn receive(&mut self, message: Json) {
        let Some(method) = message["method"].as_str() else { return };
        let (params, file) = (&message["params"], path_of(&message["params"]["textDocument"]["uri"]));
        let project = file.as_ref().and_then(|file| self.projects.get(self.roots.get(file)?));
        match message.get("id") {
            None => self.notice(method, params, file),
            Some(_) if project.zip(file.as_ref()).is_some_and(|(project, file)| !project.sampled[0].contains(file)) => {
                self.waiting.push(message)
            }
            Some(id) => {
                let result = self.request(method, params, file);
                self.answer(id, result);
            }
        }
    }

    fn notice(&mut self, method: &str, params: &Json, file: Option<Value>) {
        match (method, file) {
            ("textDocument/didOpen", Some(file)) => {
                let text = params["textDocument"]["text"].as_str().unwrap_or_default();
                self.roots.insert(file.clone(), self.workspace.root_of(&*self.host, &file));
                self.documents.insert(file.clone(), Document::new(file.clone(), text.into()));
                self.outdate(&file);
            }
            ("textDocument/didChange", Some(file)) => {
                let Some(document) = self.documents.get_mut(&file) else { return };
                for change in params["contentChanges"].as_array().into_iter().flatten() {
                    let [start, end] =
                        ["start", "end"].map(|end| change.get("range").map(|range| document.offset(&range[end])));
                    let (start, mut text) = (start.unwrap_or(0), std::mem::take(&mut document.text));
                    text.replace_range(
                        start..end.unwrap_or(text.len()).max(start),
                        change["text"].as_str().unwrap_or_default(),
                    );
                    *document = Document::new(file.clone(), text);
                }
                self.outdate(&file);
            }
            ("textDocument/didClose", Some(file)) => {
                self.outdate(&file);
                self.documents.swap_remove(&file);
                let root = self.roots.swap_remove(&file).filter(|root| self.roots.values().all(|other| other != root));
                let unused = root.and_then(|root| self.projects.swap_remove(&root)).unwrap_or_default();
                unused.marked.iter().chain([&file]).for_each(|file| self.publish(file, Vec::new()));
                std::mem::take(&mut self.waiting).into_iter().for_each(|request| self.receive(request));
            }
            ("workspace/didChangeConfiguration", _) if params["settings"]["rmake"].is_object() => {
                self.workspace.options = params["settings"]["rmake"].clone();
                self.projects.values_mut().for_each(|project| project.is_stale = true);
            }
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => {
                self.projects.values_mut().for_each(|project| project.is_stale = true)
            }
            _ => {}
        }
    }

    fn request(&mut self, method: &str, params: &Json, file: Option<Value>) -> Result<Json, (i32, String)> {
        let view = |file: &Value| self.view(self.projects.get(self.roots.get(file)?)?, self.documents.get(file)?);
        let Some(question) = method.strip_prefix("textDocument/") else {
            return match method {
                "initialize" => {
                    let folders =
                        params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
                    self.workspace.folders = folders.chain([&params["rootUri"]]).filter_map(path_of).collect();
                    self.workspace.options = params["initializationOptions"].clone();
                    Ok(capabilities())
                }
                "shutdown" => {
                    self.is_shut_down = true;
                    Ok(Json::Null)
                }
                "workspace/symbol" => {
                    let one_of_each: OrderedMap<&Value, &Value> =
                        self.roots.iter().map(|(file, root)| (root, file)).collect();
                    let views = one_of_each.into_values().filter_map(view);
                    Ok(views
                        .flat_map(|view| view.workspace_symbols(params["query"].as_str().unwrap_or_default()))
                        .collect())
                }
                _ => Err((METHOD_NOT_FOUND, format!("rmake does not implement {method}."))),
            };
        };
        let Some(view) = file.as_ref().and_then(view) else { return Ok(Json::Null) };
        let (offset, failed) = (view.document.offset(&params["position"]), |why| (REQUEST_FAILED, why));
        let answer = match question {
            "hover" => view.hover(offset),
            "definition" => view.definition(offset),
            "references" => view.references(offset),
            "completion" => view.completion(offset),
            "signatureHelp" => view.signature_help(offset),
            "documentSymbol" => Some(navigation::symbols(view.document).into()),
            "prepareRename" => Some(view.prepare_rename(offset).map_err(failed)?),
            "rename" => Some(view.rename(offset, params["newName"].as_str().unwrap_or_default()).map_err(failed)?),
            _ => return Err((METHOD_NOT_FOUND, format!("rmake does not implement {method}."))),
        };
        Ok(answer.unwrap_or_default())
    }

    fn view<'a>(&'a self, project: &'a Project, document: &'a Document) -> Option<View<'a>> {
        Some(View { document, evaluation: project.evaluation.as_ref()?, host: &*self.host, open: &self.documents })
    }

    fn outdate(&mut self, file: &Value) {
        if let Some(project) = self.roots.get(file).map(|root| self.projects.entry(root.clone()).or_default()) {
            project.is_stale = true;
            project.running.take().iter().for_each(|flag| flag.store(true, Relaxed));
        }
    }

    fn start_evaluations(&mut self) {
        for (root, project) in self.projects.iter_mut().filter(|(_, project)| project.is_stale) {
            let mut analysis = self.workspace.analysis(&*self.host, root, !project.has_false_start);
            let own = || self.documents.values().filter(|document| self.roots.get(&document.path) == Some(root));
            analysis.buffers = own().map(|document| (document.path.clone(), document.repaired())).collect();
            analysis.sampled_files = own().map(|document| document.path.clone()).collect();
            (project.sampled[1], project.is_stale) = (analysis.sampled_files.clone(), false);
            project.running.replace(analysis.is_cancelled.clone()).iter().for_each(|flag| flag.store(true, Relaxed));
            self.evaluator.start(root.clone(), analysis);
        }
    }

    fn adopt(&mut self, root: &Value, flag: &Arc<AtomicBool>, evaluation: Box<Evaluation>) {
        let is_current = |project: &&mut Project| project.running.as_ref().is_some_and(|own| Arc::ptr_eq(own, flag));
        let Some(project) = self.projects.get_mut(root).filter(is_current) else { return };
        if project.evaluation.is_none() && !project.has_false_start && fails_to_start(&evaluation) {
            (project.has_false_start, project.is_stale) = (true, true);
            return;
        }
        (project.running, project.sampled[0]) = (None, std::mem::take(&mut project.sampled[1]));
        let (old, marked) = (project.evaluation.replace(evaluation), std::mem::take(&mut project.marked));
        let (project, nowhere) = (&self.projects[root], Document::default());
        let mut all = self.view(project, &nowhere).map(|view| view.diagnostics()).unwrap_or_default();
        for document in project.sampled[0].iter().filter_map(|file| self.documents.get(file)) {
            all.entry(document.path.clone()).or_default().extend(diagnostics::of_syntax(document));
        }
        self.projects[root].marked =
            all.iter().filter(|(_, own)| !own.is_empty()).map(|(file, _)| file.clone()).collect();
        marked.into_iter().for_each(|file| _ = all.entry(file).or_default());
        all.into_iter().for_each(|(file, own)| self.publish(&file, own));
        std::mem::take(&mut self.waiting).into_iter().for_each(|request| self.receive(request));
        // Freeing a large model would hold up the next request.
        std::thread::spawn(move || drop(old));
    }

    fn publish(&mut self, file: &Value, diagnostics: Vec<Json>) {
        self.send(json!({ "method": "textDocument/publishDiagnostics", "params": { "uri": uri_of(file), "diagnostics": diagnostics } }));
    }
}
