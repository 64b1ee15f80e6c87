use super::{Held, Holder, SessionRecord, naming};
use crate::config::Context;
use crate::copilot::SessionId;
use crate::sys::Result;

/// A conversation with Copilot that lasts between calls and between programs.
///
/// The names are those of `__ -s NAME`, so a program and a shell can share one.
#[derive(Debug, Clone)]
pub struct Session {
    pub(crate) context: Context,
    name: Option<String>,
}

impl Session {
    /// The session of that name. Nothing is stored until it is first asked.
    ///
    /// ```
    /// # fn main() -> omghc::Result<()> {
    /// use omghc::{Context, ErrorKind, Session};
    ///
    /// # let home = tempfile::tempdir().unwrap();
    /// # let context = Context::new(omghc::Env::current()?.with_var("OMGHC_HOME", home.path()))?;
    /// assert_eq!(Session::open(&context, "Release-Notes")?.name(), Some("release-notes"));
    /// assert_eq!(Session::open(&context, "../notes").unwrap_err().kind(), ErrorKind::Usage);
    /// # Ok(()) }
    /// ```
    pub fn open(context: &Context, name: &str) -> Result<Self> {
        Ok(Self { context: context.clone(), name: Some(naming::normal(name)?) })
    }

    /// A session in which every call starts afresh and waits for no other.
    pub fn throwaway(context: &Context) -> Self {
        Self { context: context.clone(), name: None }
    }

    /// `None` for a throwaway session.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The Copilot session that the name stands for now, if it has been used.
    pub fn id(&self) -> Result<Option<SessionId>> {
        let Some(name) = self.name() else { return Ok(None) };
        Ok(SessionRecord::read(&self.context.env, name)?.map(|record| record.current.id))
    }

    /// Makes the next call start a fresh conversation. The old one can be restored.
    pub fn rotate(&self) -> Result<()> {
        let Some(name) = self.name() else { return Ok(()) };
        let mut held = Held::take(&self.context, name, &Holder::new("rotating it"), &mut drop)?;
        held.rotate("as asked");
        held.save()
    }
}
