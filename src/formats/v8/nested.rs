//! The tree shape in which each node holds its children: old CPU profiles, and heap profiles.

use super::node::{CallFrame, Text};
use super::tree::{Slot, Tree};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::input::json::Json;
use crate::model::ProfileBuilder;

#[derive(Default)]
struct NestedNode {
    id: Option<i64>,
    parent: Option<usize>,
    frame: CallFrame<'static>,
    has_call_frame: bool,
    own_weight: i64,
}

/// Reads the root node and all below it, at any depth. After an error the tree has those read so far.
pub(in crate::formats) fn read(
    json: &mut Json<'_>,
    tree: &mut Tree,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let mut nodes = vec![NestedNode::default()];
    let outcome = read_nodes(json, &mut nodes, profile.budget());
    add_nodes(nodes, tree, profile).and(outcome)
}

/// Fills in the root, which is the first of `nodes`, and appends the others, parents first.
fn read_nodes(json: &mut Json<'_>, nodes: &mut Vec<NestedNode>, budget: &Budget) -> Result<()> {
    let mut open = Some(0);
    json.expect(b'{')?;
    while let Some(at) = open {
        let parent = match json.next_key()?.as_deref() {
            Some("children") => {
                json.expect(b'[')?;
                Some(at)
            }
            Some(key) => {
                nodes[at].read_member(key, json)?;
                continue;
            }
            None => nodes[at].parent,
        };
        // Now within the children of `parent`: either another starts, or its members go on.
        open = parent;
        if parent.is_some() && json.next_element()? {
            json.expect(b'{')?;
            budget.reserve(nodes, 1).map_err(|error| error.at(json.position()))?;
            open = Some(nodes.len());
            nodes.push(NestedNode { parent, ..NestedNode::default() });
        }
    }
    Ok(())
}

fn add_nodes(nodes: Vec<NestedNode>, tree: &mut Tree, profile: &mut ProfileBuilder) -> Result<()> {
    // V8's old interface counts lines from 1, and gives the root 0 for "none" rather than -1.
    let counts_from_one = !nodes[0].has_call_frame && nodes[0].frame.line_number == Some(0);
    let mut slots: Vec<Slot> = Vec::with_capacity(nodes.len());
    for mut node in nodes {
        for number in [&mut node.frame.line_number, &mut node.frame.column_number] {
            *number = number.map(|number| number.saturating_sub(counts_from_one.into()));
        }
        let slot = match node.id {
            Some(id) => tree.slot(id),
            None => tree.unnamed_slot(),
        };
        tree.define(slot, node.frame.intern(profile));
        if let Some(parent) = node.parent {
            tree.link(slots[parent], slot);
        }
        let weight = tree.own_weights.grown_to(slot);
        *weight = weight.checked_add(node.own_weight).ok_or_else(Error::overflow)?;
        slots.push(slot);
    }
    Ok(())
}

impl NestedNode {
    fn read_member(&mut self, key: &str, json: &mut Json<'_>) -> Result<()> {
        match key {
            "id" => self.id = json.parse()?,
            "hitCount" | "selfSize" => {
                self.own_weight = json.parse::<Option<f64>>()?.unwrap_or(0.0).round() as i64
            }
            "callFrame" => {
                self.has_call_frame = true;
                json.expect(b'{')?;
                while let Some(key) = json.next_key()? {
                    self.read_frame_member(&key, json)?;
                }
            }
            key => self.read_frame_member(key, json)?,
        }
        Ok(())
    }

    fn read_frame_member(&mut self, key: &str, json: &mut Json<'_>) -> Result<()> {
        let text = |text: Option<String>| text.map(|text| Text(text.into()));
        match key {
            "functionName" => self.frame.function_name = text(json.parse()?),
            "url" => self.frame.url = text(json.parse()?),
            "lineNumber" => self.frame.line_number = json.parse()?,
            "columnNumber" => self.frame.column_number = json.parse()?,
            _ => json.skip()?,
        }
        Ok(())
    }
}
