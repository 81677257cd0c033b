//! A host with no files but those that a test gives it. It reads nothing, writes nothing and starts nothing.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, mpsc};
use std::time::Duration;

use engine::analysis::{Analysis, Evaluation, Subject};
use engine::host::DryHost;
use engine::{CacheEdit, CacheType, Configure, Host, RealHost, Settings};
use model::{Value, cat};

pub const PANICKED: &str = "the evaluation has panicked";

pub fn machine(files: &[(Value, Value)]) -> Arc<dyn Host> {
    static BASE: LazyLock<Arc<dyn Host>> = LazyLock::new(|| {
        let environment = [("XDG_CACHE_HOME".into(), "/cache".into()), ("PATH".into(), "/bin".into())];
        let host = DryHost::new(Arc::new(RealHost), |_| None).with_environment(&environment);
        host.remove_tree(b"/").unwrap();
        assert!(!host.exists(b"/etc"));
        for program in ["cc", "ar", "ranlib", "ninja", "make", "git", "pkg-config", "python3"] {
            host.update(&cat!("/bin/", program), b"", None).unwrap();
        }
        let host: Arc<dyn Host> = Arc::new(host);
        // This writes the bundled modules, once.
        engine::script_context(host.clone(), &Settings::default(), &"/".into());
        host
    });
    let host = DryHost::new(BASE.clone(), |_| None);
    files.iter().for_each(|(file, content)| drop(host.update(file, content, None)));
    Arc::new(host)
}

/// Configures and generates the project in `/source`. `None` when a loop in it does not end.
pub fn evaluate(seed: u64, files: &[(Value, Value)]) -> Option<Evaluation> {
    let mut settings = Settings::default();
    let mut define = |name: Value, value: &str| {
        settings.cache_edits.push(CacheEdit::Define { name, kind: CacheType::String, value: value.into() });
    };
    for (language, id) in [("C", "GNU"), ("CXX", "GNU"), ("Fortran", "GNU"), ("CUDA", "NVIDIA")] {
        for (fact, value) in [("", "/bin/cc"), ("_FORCED", "ON"), ("_ID_RUN", "ON"), ("_ID", id), ("_VERSION", "14.1")]
        {
            define(cat!("CMAKE_", language, "_COMPILER", fact), value);
        }
    }
    define("CMAKE_CUDA_ARCHITECTURES".into(), "90");
    let analysis = Analysis::new(Subject::Project(Configure {
        source_dir: Some("/source".into()),
        binary_dir: Some("/build".into()),
        generator: Some(["Ninja", "Unix Makefiles", "Ninja Multi-Config"][seed as usize % 3].into()),
        settings,
        ..Configure::default()
    }));
    let ((running, ended), is_cancelled) = (mpsc::channel::<()>(), analysis.is_cancelled.clone());
    std::thread::spawn(move || {
        is_cancelled.store(ended.recv_timeout(Duration::from_secs(10)) == Err(mpsc::RecvTimeoutError::Timeout), Relaxed)
    });
    let evaluation = analysis.run(&machine(files));
    assert!(evaluation.is_some() || analysis.is_cancelled.load(Relaxed), "{PANICKED}");
    drop(running);
    evaluation
}

/// Runs each script in turn, whatever became of those before.
pub fn run_each(files: &[(Value, Value)], scripts: &[Value]) {
    let mut cx = engine::script_context(machine(files), &Settings::default(), &"/source".into());
    for script in scripts {
        cx.flow = interpreter::Flow::Next;
        let _ = cx.evaluate_text(&"/source/script.cmake".into(), script, false);
    }
}
