use std::collections::HashMap;

use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graphmap::DiGraphMap;

use crate::sys::{Error, Result};
use crate::team::store::{Task, id_order};

/// Refuses an unknown dependency or a cycle.
pub(crate) fn check_dependencies(tasks: &[Task]) -> Result<()> {
    levels(tasks).map(drop)
}

/// How many tasks there are at each depth of dependency.
pub(crate) fn levels(tasks: &[Task]) -> Result<Vec<usize>> {
    let mut graph = DiGraphMap::<&str, ()>::new();
    for task in tasks {
        graph.add_node(&task.id);
    }
    for task in tasks {
        for dependency in &task.depends_on {
            if !graph.contains_node(dependency) {
                return Err(Error::usage(format!(
                    "task {} depends on {dependency:?}, which is no task's id",
                    task.id
                ))
                .with_hint("a task without an id of its own is numbered by its place: 1, 2, 3…"));
            }
            graph.add_edge(&task.id, dependency, ());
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
