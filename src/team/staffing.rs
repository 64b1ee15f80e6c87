use std::str::FromStr;

use super::store::{Manifest, Member};
use crate::sys::Error;

const MAX_WORKERS: usize = 64;
const WORKER_MEGABYTES: u64 = 255;

/// Each worker's role, from `N:role[,M:role…]`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Staffing(Vec<String>);

impl Default for Staffing {
    fn default() -> Self {
        Self(vec!["executor".to_owned(); 3])
    }
}

impl FromStr for Staffing {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self, Error> {
        let wrong = |why: &str| {
            Error::usage(format!("{typed:?} is not a team: {why}"))
                .with_hint("write it as `3:executor` or `2:executor,1:writer`")
        };
        let mut roles = Vec::new();
        for group in typed.split(',') {
            let (count, role) = group.split_once(':').unwrap_or((group, "executor"));
            let count: usize = count.trim().parse().map_err(|_| wrong("each part starts with a number"))?;
            if count == 0 || count > MAX_WORKERS - roles.len() {
                return Err(wrong(&format!("it needs 1 to {MAX_WORKERS} workers")));
            }
            if role.trim().is_empty() {
                return Err(wrong("a role is missing"));
            }
            roles.extend(vec![role.trim().to_lowercase(); count]);
        }
        Ok(Self(roles))
    }
}

impl Staffing {
    /// Whether `word` is meant as one, rightly written or not.
    pub(crate) fn is_meant(word: &str) -> bool {
        let count = word.split([':', ',']).next().unwrap_or_default();
        count.bytes().all(|byte| byte.is_ascii_digit()) && !word.is_empty()
    }

    pub(crate) fn apply(&self, manifest: &mut Manifest) {
        let member = |(index, role): (usize, &String)| Member {
            name: format!("worker-{}", index + 1),
            role: Some(role.clone()),
            ..Member::default()
        };
        manifest.workers = self.0.iter().enumerate().map(member).collect();
        manifest.role.clone_from(&self.0[0]);
    }

    pub(crate) fn first_role(&self) -> &str {
        &self.0[0]
    }
}

/// Says so when this machine's free memory won't hold that many workers.
pub(crate) fn memory_warning(workers: usize) -> Option<String> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    // A container's free figure leaves out its page cache, so only its limit is used.
    let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    shortage(workers as u64, system.available_memory().min(limit) >> 20)
}

fn shortage(workers: u64, free_megabytes: u64) -> Option<String> {
    let needed = workers * WORKER_MEGABYTES;
    (free_megabytes > 0 && needed > free_megabytes).then(|| {
        let validate_manifest = free_megabytes / WORKER_MEGABYTES;
        format!("{workers} workers need about {needed} MB of memory, and the {free_megabytes} MB that are free hold {validate_manifest}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn staffing_is_counted_over_all_its_parts() {
        assert_eq!("1:Writer, 2".parse::<Staffing>().unwrap().0, ["writer", "executor", "executor"]);
        for typed in ["0:executor", "60:executor,5:writer", "3:", "executor:3", "1:a,"] {
            assert!(typed.parse::<Staffing>().is_err(), "{typed}");
        }
    }

    #[test]
    fn memory_is_short_from_the_first_worker_that_does_not_fit() {
        assert_eq!(shortage(4, 1020), None);
        assert!(shortage(5, 1020).unwrap().ends_with("hold 4"));
    }
}
