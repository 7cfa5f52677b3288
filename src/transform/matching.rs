//! Telling which functions and threads of two profiles are the same.

use super::baseline::without_ids;
use crate::base::error::Result;
use crate::base::limits;
use crate::model::labels::safe_label;
use crate::model::labels::{self, thread_name};
use crate::model::{
    FunctionId, Interner, Origin, Profile, ProfileBuilder, Symbol, Table, Thread, ThreadId, id,
};

id!(
    /// A name or a file as folded text would have it, so that a saved baseline matches its source.
    LabelId
);
id!(
    /// A name and a file, which functions must share to be the same.
    IdentityId
);

/// One function of the builder for each name and file, placed where the new profile has it.
pub(super) fn match_functions(
    sides: &[Profile; 2],
    builder: &mut ProfileBuilder,
) -> Result<[Table<FunctionId, FunctionId>; 2]> {
    let identities = identities(sides)?;
    let mut matches: Table<IdentityId, Option<FunctionId>> = Table::default();
    for (side, identities) in sides.iter().zip(&identities).rev() {
        // The last function of each identity, and the line that all of them start at, if one.
        let mut shown: Table<IdentityId, Option<(FunctionId, u32)>> = Table::default();
        for (function, symbol) in side.symbols() {
            let known = shown.grown_to(identities[function]);
            let is_ambiguous = known.is_some_and(|(_, line)| line != symbol.line);
            *known = Some((function, if is_ambiguous { 0 } else { symbol.line }));
        }
        for (identity, &shown) in shown.iter() {
            let Some((function, line)) = shown else { continue };
            let symbol = side.symbol(function);
            let origin =
                if symbol.origin == Origin::AsWritten { Origin::Script } else { symbol.origin };
            let symbol = Symbol { name: symbol.bare_name(), origin, line, column: 0, ..symbol };
            matches.grown_to(identity).get_or_insert_with(|| builder.function(symbol));
        }
    }
    Ok(identities.map(|side| side.values().filter_map(|&identity| matches[identity]).collect()))
}

fn identities(sides: &[Profile; 2]) -> Result<[Table<FunctionId, IdentityId>; 2]> {
    let (mut labels, mut texts) = (Interner::<LabelId>::default(), Table::default());
    let mut label = |text: &str| labels.intern(&mut texts, safe_label(text).into_boxed_str());
    // Labels of native code leave the file out, and so do most recordings of it.
    let mut is_ever_fileless: Table<LabelId, bool> = Table::default();
    let labelled = sides.each_ref().map(|side| {
        let name_and_file = |(_, symbol): (_, Symbol<'_>)| {
            let name = label(&Symbol { name: symbol.bare_name(), ..symbol }.display_name());
            let file = (!symbol.file.is_empty()).then(|| label(symbol.file));
            *is_ever_fileless.grown_to(name) |= file.is_none() && symbol.origin != Origin::Script;
            (name, file, symbol.origin)
        };
        side.symbols().map(name_and_file).collect::<Vec<_>>()
    });
    drop((labels, texts));

    let (mut identities, mut keys) = (Interner::default(), Table::default());
    let mut identity = |(name, file, origin): (LabelId, Option<LabelId>, Origin)| {
        let file = file.filter(|_| origin != Origin::Native || !is_ever_fileless[name]);
        identities.intern(&mut keys, (name, file))
    };
    let identities = labelled.map(|side| side.into_iter().map(&mut identity).collect());
    limits::SYMBOLS.check(keys.len()).map(|()| identities)
}

/// A name for each thread of each side. Ids never matter, and names only if both sides show them.
pub(super) fn match_threads(
    sides: &[Profile; 2],
    builder: &mut ProfileBuilder,
) -> [Table<ThreadId, ThreadId>; 2] {
    let are_shown =
        sides.iter().all(|side| labels::thread_roots(side).values().any(Option::is_some));
    let mut thread = |thread: &Thread| {
        if !are_shown || *thread == Thread::default() {
            return ThreadId::default();
        }
        let name = thread_name(thread);
        builder.thread(Thread::named(safe_label(without_ids(name).as_deref().unwrap_or(name))))
    };
    sides.each_ref().map(|side| side.threads.values().map(&mut thread).collect())
}
