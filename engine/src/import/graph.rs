//! Checks that the nodes form trees, and finds the ones to spawn. Nothing here recurses.

use std::mem::replace;

use anyhow::{Context, Result, bail};

use super::{
    schema::{Document, Int},
    source::{Warnings, each},
};

/// Why a node is spawned, if it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Absent,
    /// A node of the scene that is loaded.
    Shown,
    /// A node outside the scene that places a joint. Only its name and transform are kept.
    Bone,
}

pub(super) struct Graph {
    pub parents: Vec<Option<Int>>,
    pub roles: Vec<Role>,
    /// For each node, what its `extras` or its nearest ancestor's say of shadows.
    pub cast_shadows: Vec<Option<bool>>,
}

impl Graph {
    pub fn new(document: &Document, warnings: &Warnings) -> Result<Self> {
        let parents = find_parents(document)?;
        let roots: Vec<Int> = (0..parents.len() as u32)
            .map(Int)
            .filter(|node| parents[node.get()].is_none())
            .collect();
        let in_trees = descend(document, roots.clone());
        if let Some(stray) = in_trees.iter().position(|&role| role == Role::Absent) {
            // It may only hang from the cycle. Going up once for each node is sure to end inside
            // it.
            let inside = parents
                .iter()
                .fold(stray, |node, _| parents[node].map_or(node, Int::get));
            bail!("node {inside} is its own ancestor: the nodes form a cycle");
        }

        let roles = if document.scenes.is_empty() && document.scene.is_none() {
            warnings.add("the file has no scene, so all of its nodes are used");
            in_trees
        } else {
            let index = document.scene.unwrap_or_default();
            let roots = &index.of(&document.scenes, "scene")?.nodes;
            check_nodes(document, roots).with_context(|| format!("scene {index}"))?;
            if document.scenes.len() > 1 {
                warnings.add(format!(
                    "only scene {index} of the file's {} is used",
                    document.scenes.len()
                ));
            }
            descend(document, roots.clone())
        };
        each(&document.skins, "skin", |skin| {
            check_nodes(document, &skin.joints)
        })?;
        let mut graph = Self {
            parents,
            roles,
            cast_shadows: inherit_shadows(document, roots),
        };
        document
            .skins
            .iter()
            .flat_map(|skin| &skin.joints)
            .for_each(|&joint| graph.keep_with_ancestors(joint));
        Ok(graph)
    }

    fn keep_with_ancestors(&mut self, joint: Int) {
        let mut next = Some(joint);
        while let Some(node) = next
            .map(Int::get)
            .filter(|&node| self.roles[node] == Role::Absent)
        {
            self.roles[node] = Role::Bone;
            next = self.parents[node];
        }
    }
}

fn check_nodes(document: &Document, nodes: &[Int]) -> Result<()> {
    nodes
        .iter()
        .try_for_each(|node| node.of(&document.nodes, "node").map(drop))
}

fn find_parents(document: &Document) -> Result<Vec<Option<Int>>> {
    let mut parents = vec![None; document.nodes.len()];
    for (parent, node) in (0..).map(Int).zip(&document.nodes) {
        check_nodes(document, &node.children).with_context(|| format!("node {parent}"))?;
        for child in &node.children {
            if let Some(other) = parents[child.get()]
                .replace(parent)
                .filter(|&other| other != parent)
            {
                bail!(
                    "node {child} has two parents, {other} and {parent}: the nodes form a cycle or share a child"
                );
            }
        }
    }
    Ok(parents)
}

/// Shows these nodes and their descendants.
fn descend(document: &Document, mut pending: Vec<Int>) -> Vec<Role> {
    let mut roles = vec![Role::Absent; document.nodes.len()];
    while let Some(node) = pending.pop() {
        if replace(&mut roles[node.get()], Role::Shown) == Role::Absent {
            pending.extend(&document.nodes[node.get()].children);
        }
    }
    roles
}

fn inherit_shadows(document: &Document, mut pending: Vec<Int>) -> Vec<Option<bool>> {
    let mut cast_shadows: Vec<_> = document
        .nodes
        .iter()
        .map(|node| node.extras.cast_shadows)
        .collect();
    // A parent may list a child twice.
    let mut is_reached = vec![false; cast_shadows.len()];
    while let Some(parent) = pending.pop().map(Int::get) {
        for &child in &document.nodes[parent].children {
            if !replace(&mut is_reached[child.get()], true) {
                cast_shadows[child.get()] = cast_shadows[child.get()].or(cast_shadows[parent]);
                pending.push(child);
            }
        }
    }
    cast_shadows
}
