use std::io::{Read, Write};
use std::process::Command;
use std::sync::{Arc, Mutex};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::eventually;

const ROWS: u16 = 100;

/// A program on a real pseudo-terminal, and the screen that a person would see.
pub(crate) struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    screen: Arc<Mutex<vt100::Parser>>,
    keyboard: Arc<Mutex<Box<dyn Write + Send>>>,
    _pty: Box<dyn MasterPty + Send>,
}

impl Terminal {
    /// `command` comes from [`super::Sandbox::command`].
    pub(crate) fn open(command: &Command, columns: u16) -> Self {
        let pty =
            native_pty_system().openpty(PtySize { rows: ROWS, cols: columns, ..PtySize::default() }).unwrap();
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.env_clear();
        builder.env("TERM", "xterm-256color");
        for (name, value) in command.get_envs() {
            builder.env(name, value.unwrap_or_default());
        }
        builder.cwd(command.get_current_dir().unwrap());
        let child = pty.slave.spawn_command(builder).unwrap();
        let screen = Arc::new(Mutex::new(vt100::Parser::new(
            ROWS.try_into().unwrap(),
            columns.try_into().unwrap(),
            0,
        )));
        let keyboard = Arc::new(Mutex::new(pty.master.take_writer().unwrap()));
        let (mut output, shown, replies) =
            (pty.master.try_clone_reader().unwrap(), screen.clone(), keyboard.clone());
        std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(read @ 1..) = output.read(&mut buffer) {
                let mut shown = shown.lock().unwrap();
                shown.process(&buffer[..read]);
                // pwsh and fish wait for answers to these questions.
                let (row, column) = shown.screen().cursor_position();
                let text = String::from_utf8_lossy(&buffer[..read]);
                let position =
                    format!("\x1b[{};{}R", row + 1, column + 1).repeat(text.matches("\x1b[6n").count());
                let kind =
                    "\x1b[?62c".repeat(text.matches("\x1b[0c").count() + text.matches("\x1b[c").count());
                let _ = replies.lock().unwrap().write_all((position + &kind).as_bytes());
            }
        });
        Self { child, screen, keyboard, _pty: pty.master }
    }

    /// Enter is `\r`.
    pub(crate) fn press(&self, keys: &str) {
        self.keyboard.lock().unwrap().write_all(keys.as_bytes()).unwrap();
    }

    pub(crate) fn screen(&self) -> String {
        self.screen.lock().unwrap().screen().contents()
    }

    #[track_caller]
    pub(crate) fn wait_for(&self, part: &str) {
        assert!(
            eventually(|| self.screen().contains(part)),
            "{part:?} is not on the screen:\n{}",
            self.screen()
        );
    }

    /// The exit code.
    #[track_caller]
    pub(crate) fn finish(&mut self) -> u32 {
        assert!(
            eventually(|| self.child.try_wait().unwrap().is_some()),
            "it never ended:\n{}",
            self.screen()
        );
        self.child.wait().unwrap().exit_code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = self.child.kill();
        }
    }
}
