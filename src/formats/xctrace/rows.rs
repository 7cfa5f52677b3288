//! Giving the elements of a row their meaning. Each is spelled out once, with an `id`, and is a
//! `ref` from then on:
//!
//! ```text
//! <row><sample-time id="9">2000000</sample-time><thread ref="2"/><weight ref="5"/>
//! <backtrace id="10"><frame id="11" name="lex"><binary ref="8"/></frame><frame ref="7"/></backtrace></row>
//! ```

use std::rc::Rc;

use hashbrown::HashMap;

use super::xml::{Element, Tag};
use crate::base::error::{Position, Result};
use crate::base::limits::{self, NameBudget};
use crate::base::warning::Warning;
use crate::input::number;
use crate::model::{
    FrameId, Label, LabelSetId, LabelValue, Metric, ProfileBuilder, SampleKey, Site, StackId,
    Symbol, Thread, ThreadId, ThreadRole, UNKNOWN, Unit,
};

/// The elements that hold a row's weight, and their metrics.
const WEIGHTS: [(Tag, &str, Unit); 3] = [
    (Tag::Weight, Metric::TIME, Unit::Nanoseconds),
    (Tag::CycleWeight, "cycles", Unit::Count),
    (Tag::PmcEvent, "events", Unit::Count),
];

/// What a closed element means.
#[derive(Clone)]
enum Value {
    Number(Tag, i64),
    Process(Rc<Thread>),
    Thread(ThreadId),
    State(LabelSetId),
    Binary(Rc<str>),
    Path(Rc<str>),
    Source(Rc<str>, u32),
    Frame(FrameId),
    /// An index into `Rows::fragments`.
    Fragment(usize),
    Stack(StackId),
}

impl Value {
    fn name_bytes(&self) -> usize {
        match self {
            Self::Process(thread) => thread.process.len(),
            Self::Binary(text) | Self::Source(text, _) => text.len(),
            _ => 0,
        }
    }
}

struct Open {
    element: Element,
    text: String,
    children: Vec<Value>,
}

impl Open {
    fn number(&self, wanted: Tag) -> Option<i64> {
        self.children.iter().find_map(|child| match *child {
            Value::Number(tag, number) if tag == wanted => Some(number),
            _ => None,
        })
    }
}

#[derive(Default)]
pub(super) struct Rows {
    /// The current row and the elements that are open within it.
    open: Vec<Open>,
    known: HashMap<u64, Value>,
    /// Runs of addresses, innermost first, of which backtraces were made before Xcode 14.3.
    fragments: Vec<Vec<FrameId>>,
    /// So that a reference to a long fragment is not a long piece of work each time.
    stacked_fragments: HashMap<(StackId, usize), StackId>,
    /// Set after a start tag. Outside rows, a table's schema has text there and nowhere else.
    expects_text: bool,
    names: NameBudget,
}

impl Rows {
    pub(super) fn open(
        &mut self,
        element: Element,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if element.tag == Tag::Row && !self.open.is_empty() {
            self.drop_row(position, profile);
        }
        // Later rows may refer to what a row defines even if that row has lost its start tag.
        if element.tag == Tag::Row || element.id.is_some() || !self.open.is_empty() {
            self.open.push(Open { element, text: String::new(), children: Vec::new() });
        }
        self.expects_text = true;
        limits::STACK_DEPTH.check(self.open.len())
    }

    pub(super) fn text(
        &mut self,
        text: &str,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        match self.open.last_mut() {
            Some(open) => {
                open.text.push_str(text);
                limits::RECORD_BYTES.check(open.text.len())?;
            }
            None if self.expects_text || text.trim().is_empty() => {}
            None => profile.warn(damage(position)),
        }
        Ok(())
    }

    pub(super) fn close(
        &mut self,
        tag: Tag,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        self.expects_text = false;
        if self.open.is_empty() && tag != Tag::Row {
            return Ok(());
        }
        let Some(closed) = self.open.pop().filter(|closed| closed.element.tag == tag) else {
            self.drop_row(position, profile);
            return Ok(());
        };
        let value = match (tag, closed.element.reference) {
            (Tag::Row, _) => return add_sample(&closed, position, profile),
            (Tag::Other, _) => None,
            (_, Some(id)) => self.referred_to(id, tag, position, profile),
            (_, None) => self.evaluate(&closed, profile)?,
        };
        if let Some(value) = value {
            self.known.extend(closed.element.id.map(|id| (id, value.clone())));
            if let Some(parent) = self.open.last_mut() {
                parent.children.push(value);
                limits::STACK_DEPTH.check(parent.children.len())?;
            }
        }
        Ok(())
    }

    fn drop_row(&mut self, position: Position, profile: &mut ProfileBuilder) {
        self.open.clear();
        profile.warn(damage(position));
    }

    fn referred_to(
        &self,
        id: u64,
        tag: Tag,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Option<Value> {
        self.known.get(&id).cloned().or_else(|| {
            profile.warn(damage(position));
            (tag == Tag::Frame).then(|| Value::Frame(profile.frame(Symbol::native(UNKNOWN))))
        })
    }

    fn evaluate(&mut self, closed: &Open, profile: &mut ProfileBuilder) -> Result<Option<Value>> {
        let (element, text) = (&closed.element, closed.text.trim());
        self.names.spend(closed.children.iter().map(Value::name_bytes).sum())?;
        Ok(Some(match element.tag {
            Tag::Weight | Tag::CycleWeight | Tag::PmcEvent => {
                let weight = number::weight(text.as_bytes())?;
                return Ok(weight.map(|weight| Value::Number(element.tag, weight)));
            }
            Tag::SampleTime | Tag::Pid | Tag::Tid => {
                return Ok(text.parse().ok().map(|number| Value::Number(element.tag, number)));
            }
            Tag::Process => Value::Process(process(closed).into()),
            Tag::Thread => Value::Thread(profile.thread(thread(closed))),
            Tag::ThreadState if text == "Running" => Value::State(LabelSetId::default()),
            Tag::ThreadState => {
                let value = LabelValue::Text(text.to_owned());
                Value::State(profile.labels(vec![Label { key: "state".to_owned(), value }]))
            }
            Tag::Binary if element.path.is_empty() => Value::Binary(element.name.as_str().into()),
            Tag::Binary => Value::Binary(element.path.as_str().into()),
            Tag::Path => Value::Path(text.into()),
            Tag::Source => match closed.children.first() {
                Some(Value::Path(path)) => Value::Source(path.clone(), element.line),
                _ => return Ok(None),
            },
            Tag::Frame => Value::Frame(frame(closed, profile)),
            Tag::TextAddresses => {
                let addresses = text.split_ascii_whitespace().flat_map(str::parse::<u64>);
                let frame = |address| profile.frame(Symbol::native(&format!("{address:#x}")));
                self.fragments.push(addresses.filter(|&address| address != 0).map(frame).collect());
                Value::Fragment(self.fragments.len() - 1)
            }
            Tag::Backtrace => Value::Stack(self.stack(&closed.children, profile)?),
            Tag::Root | Tag::Row | Tag::Other => return Ok(None),
        }))
    }

    fn stack(&mut self, leaf_first: &[Value], profile: &mut ProfileBuilder) -> Result<StackId> {
        let (mut stack, mut fragment_frames) = (StackId::ROOT, 0);
        for part in leaf_first.iter().rev() {
            stack = match *part {
                Value::Frame(frame) => profile.stack(stack, frame),
                Value::Fragment(index) => {
                    let frames = self.fragments[index].iter().rev().copied();
                    fragment_frames += frames.len();
                    limits::STACK_DEPTH.check(fragment_frames)?;
                    let stacked = self.stacked_fragments.entry((stack, index));
                    *stacked.or_insert_with(|| profile.extend_stack(stack, frames))
                }
                // A tagged backtrace wraps a plain one.
                Value::Stack(whole) => whole,
                _ => stack,
            };
        }
        profile.check_limits()?;
        Ok(stack)
    }
}

fn damage(position: Position) -> Warning {
    Warning::skipped("skipped damaged XML, or a reference to what it defined").at(position)
}

/// `<process fmt="app (41)">`
fn process(closed: &Open) -> Thread {
    let display = closed.element.name.as_str();
    let name = display.rsplit_once(" (").map_or(display, |(name, _)| name);
    Thread { pid: closed.number(Tag::Pid), process: name.to_owned(), ..Thread::default() }
}

/// `<thread fmt="Main Thread 0x2b (app, pid: 41)">`; later versions put the id in brackets.
fn thread(closed: &Open) -> Thread {
    let process = closed.children.iter().find_map(|child| match child {
        Value::Process(process) => Some(Thread::clone(process)),
        _ => None,
    });
    let (display, tid) = (closed.element.name.as_str(), closed.number(Tag::Tid));
    let before_id = tid.and_then(|tid| display.split_once(&format!("{tid:#x}")));
    let name = before_id.map_or(display, |(name, _)| name.trim_end_matches([' ', '(']));
    let role = if name == "Main Thread" { ThreadRole::Main } else { ThreadRole::Unstated };
    Thread { tid, name: name.to_owned(), role, ..process.unwrap_or_default() }
}

fn frame(closed: &Open, profile: &mut ProfileBuilder) -> FrameId {
    let (mut symbol, mut site) = (Symbol::native(&closed.element.name), Site::default());
    for child in &closed.children {
        match child {
            Value::Binary(module) => symbol.module = module,
            // This is where the frame runs, which after inlining is not where it was defined.
            Value::Source(file, line) => site = Site { file, ..Site::at_line(*line) },
            _ => {}
        }
    }
    let function = profile.function(symbol);
    profile.frame_at(function, site)
}

fn add_sample(row: &Open, position: Position, profile: &mut ProfileBuilder) -> Result<()> {
    let weight = WEIGHTS.iter().find_map(|&(tag, name, unit)| Some((name, unit, row.number(tag)?)));
    let Some((name, unit, weight)) = weight else {
        profile.warn(Warning::skipped("skipped a row that has no weight").at(position));
        return Ok(());
    };
    let mut key = SampleKey::from(StackId::ROOT);
    for child in &row.children {
        match *child {
            Value::Stack(stack) => key.stack = stack,
            Value::Thread(thread) => key.thread = thread,
            Value::State(labels) => key.labels = labels,
            _ => {}
        }
    }
    let values = [(profile.metric(name, unit), weight), (profile.declare(Metric::samples()), 1)];
    match row.number(Tag::SampleTime) {
        Some(time) => profile.add_at(key, time, &values),
        None => profile.add(key, &values),
    }
}
