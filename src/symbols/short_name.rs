//! Names without their template and generic arguments, parameter lists and return types.
//!
//! | Whole | Short |
//! |---|---|
//! | `void std::vector<int>::emplace_back<int&>(int&)` | `std::vector::emplace_back` |
//! | `<shop::Cart<T> as core::fmt::Debug>::fmt` | `<shop::Cart as core::fmt::Debug>::fmt` |
//! | `Shop.total(Ljava/util/List;)J` | `Shop.total` |
//! | `main.(*Tree[go.shape.int]).Add` | `main.(*Tree).Add` |
//!
//! A profile seldom says which language a name is in, so brackets are judged by what they follow.
//! Those that follow a name hold arguments, and all others are part of the name.

use std::borrow::Cow;

use super::brackets::{closing, is_word_byte, operator_length};

/// What may follow the parameter list of a C++ method.
const QUALIFIERS: &[&str] = &[" const", " volatile", " restrict", " noexcept", " &&", " &"];

/// Angle brackets after `::` that hold a name, not the arguments of a Rust function.
const NAMED_SCOPES: &[&str] = &["<impl ", "<init>", "<clinit>", "<lambda", "<unnamed"];

/// A function's name without its template and generic arguments, parameter list and return type.
/// Text that is no signature comes back as it is.
///
/// ```
/// assert_eq!(profconv::short_name("void Index<int>::add(int) const"), "Index::add");
/// ```
pub fn short_name(name: &str) -> Cow<'_, str> {
    let is_verbatim = ["-[", "+[", "RegExp:"].iter().any(|start| name.starts_with(start));
    if is_verbatim || !name.contains(['<', '(', '[']) {
        return name.into();
    }
    let short = Shortener { rest: name, ..Shortener::default() }.run();
    if short.is_empty() || short == name { name.into() } else { short.into() }
}

/// Copies a name from left to right, less what is to be dropped.
#[derive(Default)]
struct Shortener<'a> {
    rest: &'a str,
    short: String,
    /// The number of brackets that were copied and are still open.
    depth: usize,
    /// Where the last word outside all brackets starts in `short`. A return type ends there.
    word_start: usize,
    /// The previous piece ended a name, so a bracket here opens its arguments.
    follows_name: bool,
    has_template_arguments: bool,
    /// Spaces no longer end a return type: it has been dealt with, or they are in `operator T`.
    is_past_return_type: bool,
    has_parameters: bool,
}

impl Shortener<'_> {
    fn run(mut self) -> String {
        while let Some(next) = self.rest.chars().next() {
            match next {
                '<' if self.follows_name => self.drop_template_arguments(),
                '(' if self.follows_name => self.drop_parameters(),
                '[' if self.follows_name && self.is_at_type_arguments() => self.drop_brackets(),
                ':' if self.is_at_turbofish() => self.rest = &self.rest["::".len()..],
                // A position, `(anonymous namespace)` or a `decltype`. Go's receivers follow a dot.
                '(' if !self.short.ends_with('.') => self.copy_brackets(),
                _ if is_word_byte(self.rest.as_bytes()[0]) => self.copy_word(),
                _ => self.copy_punctuation(next),
            }
        }
        // perf cuts the parameters off a name, but leaves the return type of a template.
        if self.has_template_arguments && !self.has_parameters {
            self.drop_return_type();
        }
        without_needless_angles(self.short)
    }

    fn copy(&mut self, length: usize) {
        let (copied, rest) = self.rest.split_at(length);
        self.short.push_str(copied);
        self.rest = rest;
    }

    fn copy_word(&mut self) {
        let length = self.rest.bytes().take_while(|&byte| is_word_byte(byte)).count();
        let is_operator = &self.rest[..length] == "operator";
        self.copy(length);
        self.follows_name = true;
        if is_operator {
            let symbol_length = operator_length(self.rest);
            self.copy(symbol_length);
            // `operator< <T>` needs its space only while it has its arguments.
            if symbol_length > 0 && self.rest.starts_with(" <") {
                self.rest = &self.rest[1..];
            }
            self.is_past_return_type |= symbol_length == 0 && self.depth == 0;
        }
    }

    fn copy_punctuation(&mut self, mark: char) {
        match mark {
            '<' | '(' | '[' | '{' => self.depth += 1,
            '>' if self.short.ends_with('-') => {}
            '>' | ')' | ']' | '}' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        self.copy(mark.len_utf8());
        if mark == ' ' && self.depth == 0 && !self.is_past_return_type {
            self.word_start = self.short.len();
            self.has_template_arguments = false;
        }
        // LLVM writes `'lambda'(int)`, and Java `<init>(I)V`.
        self.follows_name = mark == '\'' && self.rest.starts_with('(') && self.is_after_lambda()
            || self.short.ends_with("init>");
    }

    fn is_after_lambda(&self) -> bool {
        let unnumbered = self.short.trim_end_matches(|c: char| c == '\'' || c.is_ascii_digit());
        unnumbered.ends_with("'lambda")
    }

    fn copy_brackets(&mut self) {
        self.copy(closing(self.rest).unwrap_or(self.rest.len()));
        // The parameters of `operator void (*)()` follow those of its type.
        self.follows_name = self.is_past_return_type && self.short.ends_with("*)");
    }

    /// Profilers cut long names, so brackets that never close run to the end.
    fn drop_brackets(&mut self) {
        self.rest = &self.rest[closing(self.rest).unwrap_or(self.rest.len())..];
    }

    fn drop_template_arguments(&mut self) {
        if closing(self.rest).is_none() && !self.short.contains("::") {
            // This is a comparison, as in `n<2`.
            return self.copy(self.rest.len());
        }
        self.drop_brackets();
        self.has_template_arguments = true;
    }

    fn drop_parameters(&mut self) {
        // Neither `WAIT(poll)` nor `execfile('a.py')` is a signature.
        let is_marker = self.short.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_call = self.rest[1..].starts_with(['\'', '"']);
        if is_marker || is_call || self.short.ends_with("decltype") {
            return self.copy_brackets();
        }
        self.drop_brackets();
        while let Some(rest) = QUALIFIERS.iter().find_map(|word| strip_word(self.rest, word)) {
            self.rest = rest;
        }
        self.rest = without_jvm_return_type(self.rest);
        if self.depth == 0 && !self.has_parameters {
            self.has_parameters = true;
            self.drop_return_type();
        }
    }

    fn drop_return_type(&mut self) {
        self.is_past_return_type = true;
        let (before, name) = self.short.split_at(self.word_start);
        // `non-virtual thunk to f()` and `closure #1 in f()` are not `f`.
        let is_phrase = [" to ", " in ", " for ", " of "].iter().any(|end| before.ends_with(end));
        let is_signature = self.has_template_arguments
            || name.contains([':', '.'])
            || self.rest.starts_with("::")
            || ["void ", "int ", "bool ", "__cdecl "].iter().any(|end| before.ends_with(end));
        if is_signature && !is_phrase {
            // DTrace's "module`" stands before the return type.
            let first_word = before.split(' ').next().unwrap_or(before);
            let module_length = first_word.find('`').map_or(0, |at| at + 1);
            self.short.replace_range(module_length..self.word_start, "");
        }
    }

    /// Go's `Sort[go.shape.int]`, .NET's ``List`1[T]`` and GCC's `name[abi:cxx11]`, but not
    /// `read_[k]`, `anon[+e54]` or `list[Symbol.iterator]`.
    fn is_at_type_arguments(&self) -> bool {
        let inside = &self.rest[1..];
        let is_index = inside.starts_with(|c: char| c.is_ascii_digit() || c == '+' || c == ']');
        let is_mark = self.short.ends_with('_') || inside.starts_with("Symbol.");
        inside.starts_with("abi:") || !is_index && !is_mark && self.is_in_package()
    }

    fn is_in_package(&self) -> bool {
        // The search is bounded, so that a name with many brackets still takes linear time.
        self.short.bytes().rev().take(256).any(|byte| byte == b'.')
    }

    fn is_at_turbofish(&self) -> bool {
        let Some(arguments) = self.rest.strip_prefix("::") else { return false };
        self.follows_name
            && arguments.starts_with('<')
            // Ruby has the methods `Integer::<`, `Array::<<` and `Comparable::<=>`.
            && !matches!(arguments, "<" | "<<" | "<=" | "<=>")
            && !NAMED_SCOPES.iter().any(|scope| arguments.starts_with(scope))
    }
}

fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    text.strip_prefix(word).filter(|rest| !rest.bytes().next().is_some_and(is_word_byte))
}

/// What follows the `V` of `run()V`, or the `Ljava/lang/String;` of `name()Ljava/lang/String;`.
fn without_jvm_return_type(text: &str) -> &str {
    let element = text.trim_start_matches('[');
    match element.as_bytes() {
        [b'L', ..] => element.split_once([';', ':']).map_or("", |(_, rest)| rest),
        [b'V' | b'Z' | b'B' | b'C' | b'S' | b'I' | b'J' | b'F' | b'D', ..] => &element[1..],
        _ => text,
    }
}

/// Rust writes `<Vec<T>>::push`, whose outer brackets are of no use once it is `<Vec>::push`.
fn without_needless_angles(name: String) -> String {
    let is_path = |text: &str| text.bytes().all(|byte| is_word_byte(byte) || byte == b':');
    match name.strip_prefix('<').and_then(|rest| rest.split_once(">::")) {
        Some((owner, method)) if is_path(owner) => format!("{owner}::{method}"),
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::short_name;

    /// Each line is a whole name, ` => ` and its short form, or a name that stays as it is.
    fn check(lines: &str) {
        for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let (whole, short) = line.split_once(" => ").unwrap_or((line, line));
            assert_eq!(short_name(whole), short);
            assert_eq!(short_name(short), short, "shortening again changes nothing");
        }
    }

    #[test]
    fn cpp() {
        check(
            "Index::add(std::string const&) const & => Index::add
            std::pair<int, int>* std::copy<int*, void (*)(int)>(int*) => std::copy
            Node* Heap::copy<false> => Heap::copy
            unsigned long hash<Key>(Key const&) => hash
            decltype ((a)>(b)) shop::max<int>(int) => shop::max
            Box<(3)>(2)>::~Box() => Box::~Box
            Index::name[abi:cxx11]() const => Index::name
            Index::add(int) [clone .cold] => Index::add [clone .cold]
            void (anonymous namespace)::f<int>((anonymous namespace)::T) => (anonymous namespace)::f
            non-virtual thunk to Pool<T>::run() => non-virtual thunk to Pool::run
            shop`void run<int>(int) => shop`run
            shop::run(std::vector<std::basic_string<char => shop::run",
        );
    }

    #[test]
    fn operators() {
        check(
            "Less<T>::operator()(T, T) const => Less::operator()
            Less<T>::operator() => Less::operator()
            bool std::operator< <int>(P<int>, P<int>) => std::operator<
            bool std::operator<<int>(P<int>, P<int>) => std::operator<
            O& std::operator<<<char>(O&, char) => std::operator<<
            O::operator<<(int) => O::operator<<
            P<T>::operator->() const => P::operator->
            A::operator<=>(A const&) => A::operator<=>
            V<T>::operator[](unsigned long) => V::operator[]
            operator delete[](void*)@plt => operator delete[]@plt
            A::operator std::vector<int>() const => A::operator std::vector
            A::operator unsigned long() const => A::operator unsigned long
            A::operator void (*)()() const => A::operator void (*)
            Task<&A::operator>(int)>::run() => Task::run
            cooperator<int>::run() => cooperator::run",
        );
    }

    #[test]
    fn lambdas() {
        check(
            "f(int)::{lambda(int)#2}::operator()(int) const => f::{lambda#2}::operator()
            auto f() const::{lambda(auto:1)#1}::operator()<int>(int) => f::{lambda#1}::operator()
            A::f(int)::'lambda0'(void*)::__invoke(void*) => A::f::'lambda0'::__invoke
            A::f() const::$_0::operator()() const => A::f::$_0::operator()
            main::<lambda_1>::operator()(int) => main::<lambda_1>::operator()",
        );
    }

    #[test]
    fn rust() {
        check(
            "<a::Cart<[u8; 4]> as a::Price<T>>::total => <a::Cart as a::Price>::total
            <a::Vec<T, A>>::push => a::Vec::push
            a::apply::<a::main::{closure#1}, fn(u8) -> u8>::{closure#0} => a::apply::{closure#0}
            core::ptr::drop_in_place<a::Cart<u8>> => core::ptr::drop_in_place
            core::ops::<impl a::Fn<A> for &mut F>::call => core::ops::<impl a::Fn for &mut F>::call
            <[T] as a::Sum<T>>::sum::{{closure}} => <[T] as a::Sum>::sum::{{closure}}",
        );
    }

    #[test]
    fn java_go_and_dotnet() {
        check(
            "Shop.main([Ljava/lang/String;)V => Shop.main
            Shop.<init>(I)V => Shop.<init>
            Shop.names()[Ljava/lang/String;_[j] => Shop.names_[j]
            java.lang.String shop.Cart.name(int, long) => shop.Cart.name
            main.(*Tree[go.shape.struct { a []int }]).Add.func1 => main.(*Tree).Add.func1
            slices.Sort[...] => slices.Sort
            System.List`1[System.Int32].Add(!0) => System.List`1.Add",
        );
    }

    #[test]
    fn other_names_stay() {
        check(
            "(garbage collector)
            load.<locals>.<listcomp> (my(1).py:9)
            <method 'add' of 'set' objects>
            block (2 levels) in <class:Cart>
            Integer::<
            Array#<<
            Hash#[]=
            -[NSView(Layout) draw:]
            RegExp: a(b|c)<d>
            WAIT(poll)
            execfile('a.py')
            while n<2
            tcp.send_[k]
            [libc.so.6]
            größe",
        );
    }
}
