//! What a module's addresses turn out to be.

use hashbrown::HashMap;

use super::declaration::Place;
use super::dwarf::SourceFrame;
use super::naming::{Namer, Naming};
use super::table::{SymbolIndex, SymbolTable};
use crate::base::text;

/// A function of one module.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) declared: Place,
}

/// A function that is running at an address.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    /// A position in [`Answers::functions`].
    pub(crate) function: usize,
    pub(crate) running: Place,
}

/// The frames for a list of addresses.
#[derive(Debug, Default)]
pub(crate) struct Answers {
    pub(crate) functions: Vec<Function>,
    /// For each address: the function that holds it, then the calls inlined there, outermost
    /// first. There are none if the code has no name.
    pub(crate) frames: Vec<Vec<Frame>>,
    /// Some lines and inlined calls are missing, because debug information is damaged or lost.
    pub(crate) has_damaged_debug_info: bool,
}

impl Answers {
    /// Names each address from a symbol table alone.
    pub(super) fn from_symbols(
        symbols: &SymbolTable<'_>,
        addresses: impl Iterator<Item = Option<u64>>,
        naming: Naming,
    ) -> Self {
        let mut builder = AnswersBuilder::new(symbols, naming, HolderName::Symbol);
        addresses.for_each(|address| builder.push(address, Vec::new()));
        builder.answers
    }

    /// The answers for addresses that are all in one function.
    pub(crate) fn all_named(name: &str, count: usize) -> Self {
        Self {
            functions: vec![Function { name: name.to_owned(), declared: Place::default() }],
            frames: vec![vec![Frame { function: 0, running: Place::default() }]; count],
            has_damaged_debug_info: false,
        }
    }

    /// Adds the answer for one more address of code that was compiled at run time.
    pub(super) fn push_jit(&mut self, name: Option<&[u8]>) {
        let frame = name.map(|name| {
            let name = text::from_bytes(name).into_owned();
            self.functions.push(Function { name, declared: Place::default() });
            Frame { function: self.functions.len() - 1, running: Place::default() }
        });
        self.frames.push(Vec::from_iter(frame));
    }

    /// Adds the answers for further addresses of the same module.
    pub(super) fn append(&mut self, mut more: Self) {
        more.frames.iter_mut().flatten().for_each(|frame| frame.function += self.functions.len());
        self.functions.append(&mut more.functions);
        self.frames.append(&mut more.frames);
        self.has_damaged_debug_info |= more.has_damaged_debug_info;
    }
}

/// Which name a function gets where its symbol and DWARF differ, as for `malloc` and
/// `__GI___libc_malloc`. A mangled symbol always wins, since DWARF may have only its last part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HolderName {
    Symbol,
    Dwarf,
}

/// Where a function's name comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name<'a> {
    Symbol(SymbolIndex),
    Dwarf(&'a [u8]),
}

/// Joins symbols and DWARF, and demangles each function's name once.
pub(super) struct AnswersBuilder<'a> {
    symbols: &'a SymbolTable<'a>,
    namer: Namer,
    holder_name: HolderName,
    known: HashMap<(Name<'a>, Place), usize>,
    pub(super) answers: Answers,
}

impl<'a> AnswersBuilder<'a> {
    pub(super) fn new(
        symbols: &'a SymbolTable<'a>,
        naming: Naming,
        holder_name: HolderName,
    ) -> Self {
        Self {
            symbols,
            namer: Namer::new(naming),
            holder_name,
            known: HashMap::new(),
            answers: Answers::default(),
        }
    }

    /// Adds the answer for the next address, given what DWARF says of it.
    pub(super) fn push(&mut self, address: Option<u64>, source: Vec<SourceFrame<'a>>) {
        let symbol = address.and_then(|address| self.symbols.find(address));
        let mut source = source.into_iter();
        let holder = source.next().unwrap_or_default();
        let described = (!holder.name.is_empty()).then_some(Name::Dwarf(holder.name));
        let name = match symbol {
            Some(symbol)
                if self.holder_name == HolderName::Symbol || self.symbols.is_mangled(symbol) =>
            {
                Some(Name::Symbol(symbol))
            }
            _ => described.or(symbol.map(Name::Symbol)),
        };
        let mut frames = Vec::new();
        if let Some(name) = name {
            frames.push(self.frame(name, holder));
            let inlined = source.filter(|frame| !frame.name.is_empty());
            frames.extend(inlined.map(|frame| self.frame(Name::Dwarf(frame.name), frame)));
        }
        self.answers.frames.push(frames);
    }

    fn frame(&mut self, name: Name<'a>, source: SourceFrame<'a>) -> Frame {
        let functions = &mut self.answers.functions;
        let entry = self.known.entry((name, source.declared));
        let function = *entry.or_insert_with_key(|(_, declared)| {
            let name = match name {
                Name::Symbol(index) => self.symbols.name(index, &mut self.namer),
                Name::Dwarf(name) => self.namer.name(name),
            };
            functions.push(Function { name, declared: declared.clone() });
            functions.len() - 1
        });
        Frame { function, running: source.running }
    }
}
