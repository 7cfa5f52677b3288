//! Limits that small inputs reach. Those that take large ones are in `large/`.

use crate::support::{Folder, folded, top};

#[test]
fn sums_that_overflow_are_an_error() {
    assert_eq!(top("a;b 9223372036854775807\n", &[]).clean().total("samples"), i64::MAX);
    folded("a;b 9223372036854775807\na;c 1\n", &[])
        .fails("line 2: a weight or a sum of weights overflows");
    folded("a;b 9223372036854775808\n", &[]).fails("overflows");
    let folder = Folder::with(&[
        ("a", "9223372036854775807 m.lua,f,1\n"),
        ("b", "app 1 1.0: 1 cpu-clock: 401000 f (/a)\n"),
    ]);
    folder.run("a b -t folded").fails("cannot merge the inputs from a to b: a weight or a sum");
}
