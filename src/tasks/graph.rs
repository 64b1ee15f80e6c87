use std::collections::HashMap;

use super::id_order;
use crate::sys::{Error, Result};

/// How many tasks there are at each depth of dependency, given each id with those that it depends on.
/// An unknown dependency or a cycle is refused.
pub(crate) fn levels<'a>(tasks: impl Iterator<Item = (&'a str, &'a [String])>) -> Result<Vec<usize>> {
    let tasks: Vec<_> = tasks.collect();
    let places: HashMap<_, _> = tasks.iter().enumerate().map(|(place, (id, _))| (*id, place)).collect();
    let mut dependants = vec![Vec::new(); tasks.len()];
    for (place, (id, dependencies)) in tasks.iter().enumerate() {
        for dependency in *dependencies {
            let Some(&needed) = places.get(dependency.as_str()) else {
                return Err(Error::usage(format!(
                    "task {id} depends on {dependency:?}, which is no task's id"
                ))
                .with_hint("a task without an id of its own is numbered by its place: 1, 2, 3…"));
            };
            dependants[needed].push(place);
        }
    }
    let mut waits_for: Vec<_> = tasks.iter().map(|(_, dependencies)| dependencies.len()).collect();
    let mut level: Vec<_> = (0..tasks.len()).filter(|&place| waits_for[place] == 0).collect();
    let mut sizes = Vec::new();
    while !level.is_empty() {
        sizes.push(level.len());
        for &place in std::mem::take(&mut level).iter().flat_map(|&done| &dependants[done]) {
            waits_for[place] -= 1;
            level.extend((waits_for[place] == 0).then_some(place));
        }
    }
    let is_stuck = |place: &usize| waits_for[*place] > 0;
    let Some(stuck) = (0..tasks.len()).find(is_stuck) else { return Ok(sizes) };
    // Each stuck task waits for another, so this walk is in a cycle after as many steps as there are tasks.
    let blocker = |place: &usize| tasks[*place].1.iter().map(|id| places[id.as_str()]).find(is_stuck);
    let mut walk = std::iter::successors(Some(stuck), blocker).skip(tasks.len()).map(|place| tasks[place].0);
    let first = walk.next().unwrap_or_default();
    let mut ids: Vec<_> = walk.take_while(|id| *id != first).chain([first]).collect();
    ids.sort_by_key(|id| id_order(id));
    Err(Error::usage(format!("the dependencies form a cycle through task {}", ids.join(", "))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn levels_of(tasks: &[(&str, &str)]) -> Result<Vec<usize>> {
        let owned = |needs: &str| needs.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let tasks: Vec<_> = tasks.iter().map(|(id, needs)| (*id, owned(needs))).collect();
        levels(tasks.iter().map(|(id, needs)| (*id, needs.as_slice())))
    }

    #[test]
    fn a_task_is_one_level_below_its_deepest_dependency() {
        assert_eq!(levels_of(&[("d", "a c c"), ("c", "a"), ("a", ""), ("b", "")]).unwrap(), [2, 1, 1]);
    }

    #[test]
    fn a_cycle_is_named_without_the_tasks_around_it() {
        let error = levels_of(&[("1", "2"), ("2", "4 10"), ("10", "3"), ("3", "2"), ("4", "")]).unwrap_err();
        assert!(error.to_string().ends_with("through task 2, 3, 10"), "{error}");
    }
}
