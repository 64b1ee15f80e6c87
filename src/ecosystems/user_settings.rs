//! A tool's settings in the home folder, which may hold a login.

pub(crate) struct UserSettings {
    /// From the home folder.
    pub(crate) usual: &'static [&'static str],
    pub(crate) naming: Naming,
    /// Takes out the logins that only this format has.
    pub(crate) without_logins: fn(&str) -> String,
}

/// How the tool is pointed to another file.
pub(crate) enum Naming {
    /// It can't be, so confined work has the file only if it holds no login.
    Fixed,
    Variable(&'static str),
    /// A variable that holds arguments, and the flag among them.
    Flag(&'static str, &'static str),
}

impl UserSettings {
    pub(super) const fn fixed(usual: &'static [&'static str]) -> Self {
        Self { usual, naming: Naming::Fixed, without_logins: str::to_owned }
    }

    pub(super) const fn named_by(variable: &'static str, usual: &'static [&'static str]) -> Self {
        Self { usual, naming: Naming::Variable(variable), without_logins: str::to_owned }
    }
}

pub(super) fn keep_lines(text: &str, is_kept: fn(&str) -> bool) -> String {
    text.split_inclusive('\n').filter(|line| is_kept(line.trim())).collect()
}

/// Also without its comments. Empty if it is not XML.
pub(super) fn without_elements(xml: &str, is_login: fn(&str) -> bool) -> String {
    let Ok(document) = roxmltree::Document::parse(xml) else { return String::new() };
    let (mut kept, mut next) = (String::new(), 0);
    for node in document.descendants() {
        let range = node.range();
        if range.start >= next && (node.is_comment() || node.is_element() && is_login(node.tag_name().name()))
        {
            kept.push_str(&xml[next..range.start]);
            next = range.end;
        }
    }
    kept + &xml[next..]
}
