//! Running other programs.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

#[derive(Debug)]
pub struct Finished {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Finished {
    /// Standard output, if the program succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{}{}", self.out, self.err);
        self.out
    }

    /// Standard error, if the program failed.
    #[track_caller]
    pub fn failed(self) -> String {
        assert_ne!(self.status, Some(0), "it should have failed: {}", self.out);
        self.err
    }
}

/// A program that runs in the repository's root.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(crate::root());
    command
}

pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Finished {
    let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = started.unwrap_or_else(|error| {
        panic!("cannot start {:?} ({error}); `make` installs it", command.get_program())
    });
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    std::thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Finished { status: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
}

pub fn is_on_path(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join(program).is_file())
}

/// Gets past the test runner's capture, so that a run always says what it left out.
pub fn announce(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

/// Other projects' programs call out at start, and some of their servers listen on every address.
pub fn require_own_network() {
    let devices = std::fs::read_to_string("/proc/self/net/route").unwrap();
    let has_way_out = devices.lines().skip(1).any(|route| !route.starts_with("lo\t"));
    assert!(!has_way_out, "this needs a network namespace with only loopback: run it through `make interop`");
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// `PATIENCE` is in seconds, to see a failure sooner.
fn patience() -> Duration {
    Duration::from_secs(std::env::var("PATIENCE").map_or(300, |seconds| seconds.parse().unwrap()))
}

/// Polls for a state that must come. The limit only keeps a broken run from hanging.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let limit = Instant::now() + patience();
    while !holds() {
        assert!(Instant::now() < limit, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(200));
    }
}

/// Work that is done again and again on a thread of its own, until this is dropped.
pub struct Repeating {
    stop: Option<mpsc::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl Repeating {
    pub fn start(pause: Duration, mut work: impl FnMut() + Send + 'static) -> Self {
        let (stop, stopped) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                work();
            }
        });
        Self { stop: Some(stop), thread: Some(thread) }
    }
}

impl Drop for Repeating {
    fn drop(&mut self) {
        self.stop = None;
        let has_failed = self.thread.take().is_some_and(|thread| thread.join().is_err());
        assert!(!has_failed || std::thread::panicking(), "work in the background has panicked");
    }
}

/// A server that is killed when it is dropped. A failing test prints the end of its log.
pub struct Daemon {
    child: Child,
    log: PathBuf,
}

impl Daemon {
    pub fn start(command: &mut Command, log: &Path) -> Self {
        let file = File::options().create(true).append(true).open(log).unwrap();
        let started = command.stdin(Stdio::null()).stdout(file.try_clone().unwrap()).stderr(file).spawn();
        Self {
            child: started
                .unwrap_or_else(|error| panic!("cannot start {:?}: {error}", command.get_program())),
            log: log.to_owned(),
        }
    }

    pub fn listening_on(mut self, port: u16) -> Self {
        eventually("the server listens", || {
            assert!(self.child.try_wait().unwrap().is_none(), "the server has exited");
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        self
    }

    /// `None` while it runs.
    pub fn has_succeeded(&mut self) -> Option<bool> {
        self.child.try_wait().unwrap().map(|status| status.success())
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// The most that it has had resident.
    pub fn peak_megabytes(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.id())).unwrap();
        let kibibytes =
            |line: &str| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok();
        status.lines().find_map(kibibytes).unwrap() * 1024.0 / 1e6
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap_or_default()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            let log = self.log();
            let end: Vec<_> = log.lines().rev().take(6).map(|line| line.get(..300).unwrap_or(line)).collect();
            eprintln!("--- the end of {}, last line first\n{}", self.log.display(), end.join("\n"));
        }
    }
}
