//! Tables that fit a terminal.

use profconv::{Report, Style, Top, TopOptions};

/// The rows of the table by self cost, for functions given by their name and file.
fn rows(functions: &[(&str, &str)], columns: usize) -> Vec<String> {
    let mut builder = profconv::ProfileBuilder::new();
    let metric = builder.metric("samples", profconv::Unit::Count);
    for (weight, (name, file)) in (1..10).rev().zip(functions) {
        let frame = builder.frame(profconv::Symbol::native(name).defined_at(file, 0));
        let stack = builder.stack(profconv::StackId::ROOT, frame);
        builder.add_sample(stack, Default::default(), &[(metric, weight)]).unwrap();
    }
    let mut text = Vec::new();
    let profile = builder.finish().unwrap();
    let options = TopOptions::default();
    Top::new(&profile, &options).unwrap().write(Style::Terminal { columns }, &mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    assert!(text.lines().all(|line| line.chars().count() <= columns), "{text}");
    let after_figures = |line: &str| {
        line.rsplit_once("%  ").unwrap().1.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    text.lines().skip(4).take(functions.len()).map(after_figures).collect()
}

#[test]
fn names_are_short_where_rows_still_differ() {
    let functions =
        [("void Index<int>::add(int) const", ""), ("max<int>(int)", ""), ("max<long>(long)", "")];
    assert_eq!(rows(&functions, 100), ["Index::add", "max<int>(int)", "max<long>(long)"]);
}

#[test]
fn paths_lose_the_current_folder_a_common_start_or_their_origin() {
    let here = format!("file://{}/src/a.js", std::env::current_dir().unwrap().display());
    let functions = [
        ("a", here.as_str()),
        ("b", "/opt/shop/lib/b.js"),
        ("c", "/opt/shop/web/c.js"),
        ("d", "https://shop.test:8080/d.js"),
        ("e", "node:internal/fs"),
    ];
    assert_eq!(
        rows(&functions, 100),
        ["a src/a.js", "b lib/b.js", "c web/c.js", "d d.js", "e node:internal/fs"]
    );
    let twins = [("f", "http://one.test/a.js"), ("f", "http://two.test/a.js")];
    assert_eq!(rows(&twins, 100), ["f http://one.test/a.js", "f http://two.test/a.js"]);
}

#[test]
fn long_names_are_cut_around_what_tells_them_apart() {
    let [first, second] =
        ["int", "float"].map(|it| format!("sort<{0}, {it}, {0}>", "std::allocator, ".repeat(60)));
    let cut = rows(&[(&first, ""), (&second, ""), (&"long_name_".repeat(100), "")], 80);
    assert!(
        cut[0].starts_with("sort<") && cut[0].contains("int") && cut[1].contains("float"),
        "{cut:?}"
    );
}

#[test]
fn folders_and_packages_go_first() {
    let functions = [
        ("java.util.concurrent.locks.AbstractQueuedSynchronizer.acquire", "java/util/Sync.java"),
        ("com.example.shop.orders.internal.Cart.total", "com/example/shop/Cart.java"),
    ];
    let expected = ["…QueuedSynchronizer.acquire …/Sync.java", "…Cart.total …/Cart.java"];
    assert_eq!(rows(&functions, 75), expected);
}

#[test]
fn figures_make_way_where_names_would_be_past_reading() {
    let functions = [("compute_the_total", "src/orders.c")];
    assert_eq!(rows(&functions, 64), ["9 compute_the_total src/orders.c"]);
    assert_eq!(rows(&functions, 50), ["compute_the_total src/orders.c"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_binary_fits_a_terminal_alone() {
    use std::io::Read;

    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

    const NAME: &str = "void Index<int>::add(int)";
    let folder = crate::support::Folder::with(&[("in", &format!("{NAME} 1\n"))]);
    let on_terminal = |args: &[&str]| {
        let controller =
            openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        grantpt(&controller).and_then(|()| unlockpt(&controller)).unwrap();
        let name = ptsname(&controller, Vec::new()).unwrap().into_string().unwrap();
        let terminal = std::fs::File::options().write(true).open(name).unwrap();
        folder.command(crate::support::binary()).args(args).stdout(terminal).status().unwrap();
        let mut text = Vec::new();
        // Reading ends with an error, once the other end is closed.
        let _ = std::fs::File::from(controller).read_to_end(&mut text);
        String::from_utf8(text).unwrap()
    };
    assert!(on_terminal(&["top", "in"]).contains("  Index::add\r\n"));
    assert!(on_terminal(&["top", "in", "--wide"]).contains(NAME));
    assert!(folder.run("top in").text().contains(NAME));
}
