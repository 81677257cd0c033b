//! Strongly connected components, for cycles of libraries.

/// The components of a graph, each sorted. Every component comes after those that it leads to.
pub fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const DONE: usize = usize::MAX;
    // Zero until a node is met; then the earliest position on `open` that it reaches, from 1.
    let mut lowest = vec![0; edges.len()];
    let (mut found, mut open) = (Vec::new(), Vec::new());
    for root in 0..edges.len() {
        let mut path = Vec::new();
        let mut next = Some(root).filter(|&root| lowest[root] == 0);
        loop {
            if let Some(node) = next.take() {
                open.push(node);
                lowest[node] = open.len();
                path.push((node, open.len(), edges[node].iter()));
            }
            let Some((node, position, rest)) = path.last_mut() else { break };
            let (node, position) = (*node, *position);
            match rest.next() {
                Some(&other) if lowest[other] == 0 => next = Some(other),
                Some(&other) => lowest[node] = lowest[node].min(lowest[other]),
                None => {
                    path.pop();
                    if lowest[node] == position {
                        let mut members = open.split_off(position - 1);
                        members.iter().for_each(|&member| lowest[member] = DONE);
                        members.sort_unstable();
                        found.push(members);
                    } else if let Some(&(parent, ..)) = path.last() {
                        lowest[parent] = lowest[parent].min(lowest[node]);
                    }
                }
            }
        }
    }
    found
}

/// The position in `components` of each node's component.
pub fn membership(components: &[Vec<usize>]) -> Vec<usize> {
    let mut of_node = vec![0; components.iter().map(Vec::len).sum()];
    for (component, members) in components.iter().enumerate() {
        members.iter().for_each(|&member| of_node[member] = component);
    }
    of_node
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cycle_comes_after_what_it_needs() {
        let edges = [vec![1], vec![2], vec![1, 3], vec![], vec![0]];
        assert_eq!(super::components(&edges), [vec![3], vec![1, 2], vec![0], vec![4]]);
    }
}
