use std::collections::HashMap;

use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graphmap::DiGraphMap;

use super::id_order;
use crate::sys::{Error, Result};

/// How many tasks there are at each depth of dependency, given each id with those that it depends on.
/// An unknown dependency or a cycle is refused.
pub(crate) fn levels<'a>(tasks: impl Iterator<Item = (&'a str, &'a [String])> + Clone) -> Result<Vec<usize>> {
    let mut graph = DiGraphMap::<&str, ()>::new();
    for (id, _) in tasks.clone() {
        graph.add_node(id);
    }
    for (id, dependencies) in tasks {
        for dependency in dependencies {
            if !graph.contains_node(dependency) {
                return Err(Error::usage(format!(
                    "task {id} depends on {dependency:?}, which is no task's id"
                ))
                .with_hint("a task without an id of its own is numbered by its place: 1, 2, 3…"));
            }
            graph.add_edge(id, dependency, ());
        }
    }
    let order = toposort(&graph, None).map_err(|_| cycle(&graph))?;
    let mut depths = HashMap::new();
    let mut sizes = Vec::new();
    for id in order.into_iter().rev() {
        let depth = graph.neighbors(id).map(|dependency| depths[dependency] + 1).max().unwrap_or(0);
        depths.insert(id, depth);
        sizes.resize(sizes.len().max(depth + 1), 0);
        sizes[depth] += 1;
    }
    Ok(sizes)
}

fn cycle(graph: &DiGraphMap<&str, ()>) -> Error {
    let is_cycle = |ids: &Vec<&str>| ids.len() > 1 || graph.contains_edge(ids[0], ids[0]);
    let mut ids = kosaraju_scc(graph).into_iter().find(is_cycle).unwrap_or_default();
    ids.sort_by_key(|id| id_order(id));
    Error::usage(format!("the dependencies form a cycle through task {}", ids.join(", ")))
}
