//! How perf's symbols become functions, for both `perf script` text and `perf.data`.

use crate::model::{Symbol, is_jit_module};

/// The function that a symbol of a module stands for.
pub(crate) fn symbol<'a>(name: &'a str, module: &'a str) -> Symbol<'a> {
    let symbol =
        if is_jit_module(module) { Symbol::as_written(name) } else { Symbol::native(name) };
    symbol.in_module(module)
}

/// The methods, outermost first, if this is perf-map-agent's `Outer::run->Inner::step`.
pub(crate) fn inlined_methods<'a>(
    name: &'a str,
    module: &str,
) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
    let is_method = |part: &str| part.contains("::") && !part.contains(' ');
    let is_chain = is_jit_module(module) && name.contains("->") && name.split("->").all(is_method);
    is_chain.then(|| name.split("->"))
}
