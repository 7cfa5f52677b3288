//! The report of `+RTS -pj`, which nests as deeply as its stacks and so is read without recursion.
//!
//! ```text
//! {"total_ticks": 798, "tick_interval": 1000, "total_alloc": 1921672664,
//!  "cost_centres": [{"id": 144, "label": "MAIN", "module": "MAIN", "src_loc": "<built-in>"}],
//!  "profile": {"id": 144, "entries": 0, "alloc": 648, "ticks": 0, "children": []}}
//! ```

use hashbrown::HashMap;
use serde::Deserialize;

use super::tree::{Row, Tree, cost_centre};
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::input::Input;
use crate::input::json::Json;
use crate::model::{FrameId, ProfileBuilder, StackId, Symbol};

#[derive(Deserialize)]
struct CostCentre {
    id: i64,
    label: String,
    module: String,
    #[serde(default)]
    src_loc: String,
}

/// A node of the tree. Its parent comes before it.
#[derive(Default)]
struct Node {
    parent: Option<usize>,
    cost_centre: Option<i64>,
    entries: i64,
    ticks: i64,
    bytes: i64,
}

#[derive(Default)]
struct Document {
    tree: Tree,
    cost_centres: HashMap<i64, FrameId>,
    nodes: Vec<Node>,
}

pub(super) fn read(input: &mut Input, profile: &mut ProfileBuilder) -> Result<Tree> {
    let mut json = Json::new(input);
    let mut document = Document::default();
    match document.read(&mut json, profile) {
        Err(_) if json.ended_early() => {
            let message = "the report is cut off; what its totals hold beyond that is [unlisted]";
            profile.warn(Warning::cut_off(message).at(json.position()));
            document.nodes.pop();
        }
        outcome => outcome?,
    }
    let is_cut = json.ended_early();
    json.finish(profile)?;
    let Document { mut tree, cost_centres, nodes } = document;
    profile.budget().reserve(&mut tree.rows, nodes.len())?;
    for node in nodes {
        let frame = match node.cost_centre.and_then(|id| cost_centres.get(&id)) {
            Some(&frame) => frame,
            None if is_cut => profile.frame(Symbol::native("")),
            None => return Err(Error::malformed("the tree has a cost centre that is not listed")),
        };
        let caller = node.parent.map_or(StackId::ROOT, |parent| tree.rows[parent].stack);
        let stack = profile.stack(caller, frame);
        tree.rows.push(Row { stack, entries: node.entries, costs: [node.ticks, node.bytes] });
    }
    Ok(tree)
}

impl Document {
    fn read(&mut self, json: &mut Json<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        json.expect(b'{')?;
        while let Some(key) = json.next_key()? {
            match key.as_str() {
                "total_ticks" => self.tree.totals[0] = Some(count(json)?),
                "total_alloc" => self.tree.totals[1] = Some(count(json)?),
                "tick_interval" => self.tree.tick_microseconds = Some(count(json)?),
                "cost_centres" => self.read_cost_centres(json, profile)?,
                "profile" => self.read_nodes(json, profile)?,
                _ => json.skip()?,
            }
        }
        Ok(())
    }

    fn read_cost_centres(
        &mut self,
        json: &mut Json<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        json.expect(b'[')?;
        while json.next_element()? {
            let CostCentre { id, label, module, src_loc } = json.parse()?;
            profile.budget().hold(size_of::<(i64, FrameId)>())?;
            self.cost_centres.insert(id, cost_centre(&label, &module, &src_loc, profile));
        }
        Ok(())
    }

    fn read_nodes(&mut self, json: &mut Json<'_>, profile: &ProfileBuilder) -> Result<()> {
        let mut current = self.open_node(None, json, profile)?;
        loop {
            let node = &mut self.nodes[current];
            match json.next_key()?.as_deref() {
                Some("id") => node.cost_centre = Some(json.parse()?),
                Some("entries") => node.entries = count(json)?,
                Some("ticks") => node.ticks = count(json)?,
                Some("alloc") => node.bytes = count(json)?,
                Some("children") => {
                    json.expect(b'[')?;
                    current = self.next_child(current, json, profile)?;
                }
                Some(_) => json.skip()?,
                None => match node.parent {
                    Some(parent) => current = self.next_child(parent, json, profile)?,
                    None => return Ok(()),
                },
            }
        }
    }

    /// Moves into the next child of a node, or after the last back to the node itself.
    fn next_child(
        &mut self,
        parent: usize,
        json: &mut Json<'_>,
        profile: &ProfileBuilder,
    ) -> Result<usize> {
        if json.next_element()? { self.open_node(Some(parent), json, profile) } else { Ok(parent) }
    }

    fn open_node(
        &mut self,
        parent: Option<usize>,
        json: &mut Json<'_>,
        profile: &ProfileBuilder,
    ) -> Result<usize> {
        json.expect(b'{')?;
        profile.budget().reserve(&mut self.nodes, 1)?;
        self.nodes.push(Node { parent, ..Node::default() });
        Ok(self.nodes.len() - 1)
    }
}

fn count(json: &mut Json<'_>) -> Result<i64> {
    json.parse::<u64>()?.try_into().map_err(|_| Error::overflow())
}
