//! The space that copies take.

use super::Check;
use crate::config::Context;
use crate::sys::text;
use crate::workspace::DiskUsage;

pub(super) fn check(context: &Context) -> Check {
    Check::of("Copies", |name| {
        let usage = DiskUsage::measure(&context.env, &context.project)?;
        let megabytes = |bytes: u64| bytes.div_ceil(1 << 20);
        let space = format!(
            "{} MB in {}, and {} MB in {} idle",
            megabytes(usage.bytes_in_use),
            usage.dir.display(),
            megabytes(usage.idle.iter().sum()),
            usage.idle.len()
        );
        if usage.without_project.is_empty() {
            return Ok(Check::ok(name, space));
        }
        let rooms: Vec<_> = usage.without_project.iter().map(|room| room.display().to_string()).collect();
        Ok(Check::warn(
            name,
            format!("{space}; the project is gone, and work may be left, in {}", text::listed(&rooms, 5)),
            "run `omghc continue` in a project that has moved; otherwise take what you need and delete those folders",
        ))
    })
}
