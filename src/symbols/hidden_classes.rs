//! The names of the classes that a JVM makes at run time, such as those of lambdas.
//!
//! They hold a counter, an address or a hash, which differ from one run to the next.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// The first group is what stays of a class's name. Profilers spell the JVM's `/` in several ways.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    let stem =
        r"\$\$Lambda|LambdaForm\$[A-Za-z]+|\$\$InjectedInvoker|\$\$TypeSwitch|\$\$StringConcat";
    let numbers = r"(?:\$[0-9]+)?(?:[./+_]0x[0-9a-f]+)?(?:[./][0-9]+)?";
    Regex::new(&format!(r"({stem}){numbers}(?-u:\b)")).expect("the pattern is valid")
});

/// `Shop$$Lambda$7/0x00007f3c.run` gives `Shop$$Lambda.run`. Any other name stays as it is.
pub(crate) fn without_run_numbers(name: &str) -> Cow<'_, str> {
    if !name.contains('$') {
        return name.into();
    }
    match NUMBERED.replace_all(name, "$1") {
        shorter if shorter.len() < name.len() => shorter,
        _ => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::without_run_numbers;

    #[test]
    fn every_jvms_numbers_go() {
        let numbers =
            [".0x00007f3c", "$1/0x0800c0", "$79+0x00007f.125881207", "$52.299644693", "$3"];
        for numbers in numbers {
            let name = format!("a.Shop$$Lambda{numbers}.run");
            assert_eq!(without_run_numbers(&name), "a.Shop$$Lambda.run");
        }
        assert_eq!(without_run_numbers("LambdaForm$MH/0x0080.invoke"), "LambdaForm$MH.invoke");
        assert_eq!(without_run_numbers("LShop$$Lambda$4/123;::run"), "LShop$$Lambda;::run");
    }

    #[test]
    fn numbers_that_the_compiler_gave_stay() {
        for name in ["Shop.lambda$main$0", "Shop$1.run", "-$$Lambda$Shop$4f2a.run"] {
            assert_eq!(without_run_numbers(name), name);
        }
    }
}
