//! Runs other programs: to their end, for their output, or line by line under a deadline.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// Runs a command, whose output goes to the user.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| cannot_start(command))?;
    ensure_success(command, status)
}

/// Runs a command and returns its standard output. Its error output goes to the user.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| cannot_start(command))?;
    ensure_success(command, output.status)?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn ensure_success(command: &Command, status: ExitStatus) -> Result<()> {
    let program = command.get_program().display();
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}

fn cannot_start(command: &Command) -> String {
    let program = command.get_program().display();
    format!("cannot start {program}; check that it is installed")
}

/// How a watched program came to an end.
#[derive(Clone, Copy)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut(Duration),
}

impl Ending {
    /// What went wrong, if anything did.
    pub fn problem(self) -> Option<String> {
        match self {
            Self::Exited(status) if status.success() => None,
            Self::Exited(status) => Some(format!("the process ended with {status}")),
            Self::TimedOut(limit) => Some(format!("timed out after {} s", limit.as_secs())),
        }
    }
}

/// A running program whose two output streams are read as one, in the order written.
/// Dropping it ends the program.
pub struct Watched {
    child: Child,
    lines: Receiver<String>,
    limit: Option<Duration>,
    started: Instant,
}

impl Watched {
    /// Starts a program that may run for `limit`, counted from [`Self::restart_clock`].
    pub fn spawn(mut command: Command, limit: Option<Duration>) -> Result<Self> {
        let (reader, writer) = io::pipe()?;
        let child = command
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()
            .with_context(|| cannot_start(&command))?;
        let (sender, lines) = mpsc::sync_channel(1024);
        thread::spawn(move || {
            for bytes in BufReader::new(reader).split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&bytes);
                if sender.send(line.trim_end().to_owned()).is_err() {
                    break;
                }
            }
        });
        Ok(Self {
            child,
            lines,
            limit,
            started: Instant::now(),
        })
    }

    pub fn restart_clock(&mut self) {
        self.started = Instant::now();
    }

    /// Leaves the program at most `left` from now.
    pub fn shorten_limit(&mut self, left: Duration) {
        let sooner = self.started.elapsed() + left;
        self.limit = Some(self.limit.map_or(sooner, |limit| limit.min(sooner)));
    }

    /// The next line, or `None` once the output has ended or the time is up.
    pub fn next_line(&mut self) -> Option<String> {
        const POLL: Duration = Duration::from_millis(100);
        while self.exceeded_limit().is_none() {
            match self.lines.recv_timeout(POLL) {
                Ok(line) => return Some(line),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        None
    }

    /// Waits for the program, for what is left of its time.
    pub fn finish(mut self) -> Result<Ending> {
        loop {
            if let Some(status) = self.child.try_wait()? {
                return Ok(Ending::Exited(status));
            }
            if let Some(limit) = self.exceeded_limit() {
                return Ok(Ending::TimedOut(limit));
            }
            thread::sleep(Duration::from_millis(5));
        }
    }

    fn exceeded_limit(&self) -> Option<Duration> {
        self.limit.filter(|&limit| self.started.elapsed() > limit)
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        // These fail only if the program is gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
