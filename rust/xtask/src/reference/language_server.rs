//! Reads the editor's help through its language server, the one way in which Godot gives it out.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::files;
use crate::godot::HANG_LIMIT;
use crate::process::Watched;

/// Dropping it ends the editor.
pub struct LanguageServer {
    stream: BufReader<TcpStream>,
    requests: u32,
    _editor: Watched,
}

impl LanguageServer {
    /// Starts `godot` as the editor of `project`, which is a scratch folder.
    pub fn start(mut godot: Command, project: &Path) -> Result<Self> {
        files::replace(
            &project.join("await_help.gd"),
            include_bytes!("await_help.gd"),
        )?;
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?
            .local_addr()?
            .port();
        godot.args(["--editor", "--script", "res://await_help.gd"]);
        godot.args(["--lsp-port", &port.to_string()]);
        let mut editor = Watched::spawn(godot, Some(HANG_LIMIT))?;
        let mut printed = String::new();
        while !printed.ends_with("The help is ready.") {
            let line = editor.next_line();
            printed += &format!(
                "\n{}",
                line.with_context(|| format!("the editor didn't load its help:{printed}"))?
            );
        }
        let stream = connect(port).context("cannot reach the editor's language server")?;
        stream.set_read_timeout(Some(HANG_LIMIT))?;
        let mut server = Self {
            stream: BufReader::new(stream),
            requests: 0,
            _editor: editor,
        };
        server.ask("initialize", json!({"rootPath": project}))?;
        Ok(server)
    }

    /// The class as a symbol, with its `documentation` and its members as `children`.
    pub fn describe(&mut self, class: &str) -> Result<Value> {
        let name = json!({"native_class": class, "symbol_name": class});
        self.ask("textDocument/nativeSymbol", name)
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.requests += 1;
        let id = self.requests;
        let body =
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string();
        let message = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.stream.get_mut().write_all(message.as_bytes())?;
        loop {
            let mut reply = self
                .receive()
                .context("the editor's language server stopped answering")?;
            if reply["id"].as_f64() == Some(id.into()) && reply["method"].is_null() {
                ensure!(
                    reply["result"].is_object(),
                    "the editor answered {body} with {reply}"
                );
                return Ok(reply["result"].take());
            }
        }
    }

    fn receive(&mut self) -> Result<Value> {
        let mut length = None;
        for header in self.stream.by_ref().lines() {
            let header = header?;
            if header.is_empty() {
                break;
            } else if let Some(number) = header.strip_prefix("Content-Length: ") {
                length = Some(number.parse()?);
            }
        }
        let mut body = vec![0; length.context("a message has no length")?];
        self.stream.read_exact(&mut body)?;
        Ok(serde_json::from_slice(&body)?)
    }
}

/// The server begins to listen when the editor has laid itself out.
fn connect(port: u16) -> std::io::Result<TcpStream> {
    let started = Instant::now();
    loop {
        match TcpStream::connect((Ipv4Addr::LOCALHOST, port)) {
            Err(_) if started.elapsed() < Duration::from_secs(60) => {
                thread::sleep(Duration::from_millis(100))
            }
            other => return other,
        }
    }
}
