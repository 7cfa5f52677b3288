//! Drawing flame graphs.

use quick_xml::events::Event;

use crate::support::{Folder, convert};

#[derive(Debug, Default)]
pub struct Frame {
    pub title: String,
    pub x: i64,
    pub y: i64,
    pub width: i64,
    pub fill: [i32; 3],
}

/// The frames of a flame graph, which has to be well-formed XML, from the bottom up and left to right.
pub fn frames(svg: &str) -> Vec<Frame> {
    assert!(!svg.contains(|c: char| c.is_control() && !c.is_whitespace() || c == '\u{ffff}'));
    let (mut reader, mut frames, mut title) =
        (quick_xml::Reader::from_str(svg), Vec::new(), String::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) if tag.name().as_ref() == b"title" => {
                let text = reader.read_text(tag.name()).unwrap();
                title = quick_xml::escape::unescape(&text.decode().unwrap()).unwrap().into_owned();
            }
            Event::Empty(tag) if tag.try_get_attribute("fg:w").unwrap().is_some() => {
                let text = |name| {
                    String::from_utf8(tag.try_get_attribute(name).unwrap().unwrap().value.to_vec())
                        .unwrap()
                };
                let [x, y, width] = ["fg:x", "y", "fg:w"].map(|name| text(name).parse().unwrap());
                let fill: Vec<i32> = text("fill")
                    .split(['(', ',', ')'])
                    .filter_map(|part| part.parse().ok())
                    .collect();
                frames.push(Frame {
                    title: title.clone(),
                    x,
                    y,
                    width,
                    fill: fill.try_into().unwrap(),
                });
            }
            Event::Eof => break,
            _ => {}
        }
    }
    frames.sort_by_key(|frame| (-frame.y, frame.x));
    frames
}

/// Each frame as `name start+width`.
fn layout(input: &str, args: &[&str]) -> String {
    let describe = |frame: &Frame| {
        format!("{} {}+{}", frame.title.rsplit_once(" (").unwrap().0, frame.x, frame.width)
    };
    frames(&convert(input, "svg", args).clean().text())
        .iter()
        .map(describe)
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn no_frame_is_split_by_sorting() {
    assert_eq!(layout("m;f 1\nm;f2 2\nm;f;x 4\n", &[]), "all 0+7, m 0+7, f 0+5, f2 5+2, x 0+4");
}

#[test]
fn narrow_frames_leave_their_weight_in_the_parent() {
    let input = "m;wide 80\nm;edge 10\nm;thin;deep 4\nr1 3\nr2 3\n";
    assert_eq!(layout(input, &["--min-width", "10"]), "all 0+100, m 0+94, edge 0+10, wide 10+80");
    assert_eq!(
        layout(input, &["--min-width", "5"]),
        "all 0+100, m 0+94, [narrow frames] 94+6, edge 0+10, wide 10+80"
    );
}

#[test]
fn a_chart_keeps_time_order() {
    let span = |name, start, length| {
        format!(r#"{{"ph":"X","name":"{name}","ts":{start},"dur":{length}}}"#)
    };
    let input = format!(
        "[{}]",
        [span("m", 0, 20), span("z", 0, 5), span("a", 5, 1), span("z", 8, 10)].join(",")
    );
    assert_eq!(layout(&input, &["--flame-chart"]), "all 0+20, m 0+20, z 0+5, a 5+1, z 8+10");
    assert_eq!(
        layout(&input, &["--flame-chart", "--min-width", "10"]),
        "all 0+20, m 0+20, z 0+5, z 8+10"
    );
    convert("a;b 1\n", "svg", &["--flame-chart"]).fails("order of the samples");
}

#[test]
fn the_unit_is_the_real_one() {
    let input = "app 7 1.0: 1000000 cpu-clock: 4011a0 f (/a)\n".repeat(4);
    assert_eq!(frames(&convert(&input, "svg", &[]).text())[2].title, "f (4.00 ms, 100.0%)");
    assert_eq!(
        frames(&convert(&input, "svg", &["--metric", "samples"]).text())[2].title,
        "f (4 samples, 100.0%)"
    );
}

#[test]
fn colours_follow_the_name_and_tell_kinds_apart() {
    let drawn = frames(
        &convert("a;f 1\nb;f 1\nc;read_[k] 1\nd;run_[j] 1\ne;(garbage collector) 1\n", "svg", &[])
            .text(),
    );
    let [first, second, kernel, jit, gc] = [6, 7, 8, 9, 10].map(|at| drawn[at].fill);
    assert_eq!(first, second);
    assert!(first[0] > first[1] && first[1] > first[2], "warm: {first:?}");
    assert!(kernel[2] > kernel[1] && kernel[1] > kernel[0], "blue: {kernel:?}");
    assert!(jit[1] > jit[0] && jit[1] > jit[2], "green: {jit:?}");
    assert!(gc[0] > gc[1] && gc[2] > gc[0], "purple: {gc:?}");
    let green = frames(&convert("a 1\n", "svg", &["--colors", "green"]).text())[1].fill;
    assert!(green[1] > green[0], "{green:?}");
}

#[test]
fn the_look_can_be_set() {
    let svg = convert("a;b 1\n", "svg", &["--title", "<T> & --", "--width", "640", "--icicle"])
        .clean()
        .text();
    assert!(svg.contains(">&lt;T&gt; &amp; --</text>") && svg.contains(r#"width="640""#));
    assert!(frames(&svg)[0].title.starts_with("b ("));
}

#[test]
fn a_label_is_shortened_before_it_is_escaped() {
    let svg =
        convert(format!("{} 1\n", "<é".repeat(40)), "svg", &["--width", "100"]).clean().text();
    assert_eq!(frames(&svg).len(), 2);
    assert!(svg.contains(">&lt;é&lt;é&lt;é&lt;é&lt;é…</text>"), "{svg}");
}

/// The text that shows without a script, in the order of the file.
fn visible_text(svg: &str) -> Vec<String> {
    let shown = svg.lines().filter(|line| !line.contains("display=\"none\""));
    let texts = shown.flat_map(|line| line.split("<text").skip(1));
    let contents = texts.filter_map(|text| text.split_once("</text>")?.0.split_once('>'));
    contents.map(|(_, text)| quick_xml::escape::unescape(text).unwrap().into_owned()).collect()
}

/// A number among the attributes of the root element.
fn size(svg: &str, name: &str) -> i64 {
    let (_, rest) = svg.split_once(&format!(" {name}=\"")).unwrap();
    rest.split('"').next().unwrap().parse().unwrap()
}

fn chain(depth: usize) -> String {
    (0..depth).map(|at| format!("f{at}")).collect::<Vec<_>>().join(";")
}

#[test]
fn captions_are_short_and_tooltips_whole() {
    let stacks = "void db::Index<int>::add<long>(long) 1\npaint (https://a.test/js/app.js:4) 1\n";
    let svg = convert(stacks, "svg", &[]).clean().text();
    assert!(
        visible_text(&svg).ends_with(&["all", "paint app.js:4", "Index::add"].map(String::from))
    );
    assert_eq!(frames(&svg)[2].title, "void db::Index<int>::add<long>(long) (1 samples, 50.0%)");
}

#[test]
fn the_heading_names_the_input_the_total_and_the_filters() {
    let perf = "app 7 1.0: 250000000 cpu-clock:\n 10 f (/a)\n 20 main (/a)\n\n\
                app 7 3.5: 250000000 cpu-clock:\n 10 f (/a)\n 20 main (/a)\n\n";
    let folder = Folder::with(&[("run.perf", perf)]);
    folder.run("run.perf -o a.svg --focus ^f$").clean();
    let text = visible_text(&folder.read("a.svg"));
    assert_eq!(text[0], "Flame graph of run.perf");
    for fact in ["500.00 ms", "cpu-clock", "recorded over 2.50 s", "only stacks through /^f$/"] {
        assert!(text[1].contains(fact), "{fact} in {}", text[1]);
    }
}

#[test]
fn the_heading_carries_estimates_and_damage() {
    let heading = |input: &str| visible_text(&convert(input, "svg", &[]).text()).join(" ");
    let graph = "events: Ir\nfn=main\n1 2\ncfn=f\ncalls=1 5\n2 3\nfn=f\n5 3\n";
    assert!(heading(graph).contains("estimated"));
    let flat = heading("events: Ir\nfn=a\n1 2\nfn=b\n5 3\n");
    assert!(flat.contains("self cost only") && flat.matches("Note:").count() == 1, "{flat}");
    assert!(heading("a;b 1\na;c 2\na;d").contains("Note: "));
    assert!(!heading("a;b 1\na;c 2\n").contains("Note: "));
}

#[test]
fn a_needle_does_not_make_the_picture_tall() {
    let svg = convert(format!("main;hot 999\nmain;{} 1\n", chain(120)), "svg", &[]).clean().text();
    assert!(size(&svg, "height") < 250);
    assert_eq!(frames(&svg).len(), 3 + 120, "zooming can still show the needle");
    assert!(
        visible_text(&svg).iter().any(|text| text == "114 deeper rows (0.10%) are folded away")
    );
}

#[test]
fn a_graph_that_is_taller_than_a_screen_starts_with_its_root() {
    let root_y = |depth| {
        let drawn = frames(&convert(format!("{} 1\n", chain(depth)), "svg", &[]).text());
        drawn.iter().find(|frame| frame.title.starts_with("all (")).unwrap().y
    };
    assert_eq!(root_y(10), 10 * 17);
    assert_eq!(root_y(120), 0);
}

#[test]
fn an_inverted_graph_is_ranked() {
    let drawn = layout("m;a 1\nm;b 5\nm;c 3\n", &["--invert"]);
    assert!(drawn.starts_with("all 0+9, b 0+5, c 5+3, a 8+1"), "{drawn}");
}

#[test]
fn libraries_are_paler_than_own_code() {
    let stacks = "f (src/a.js:1);f (node_modules/b/b.js:1) 1\n";
    let svg = convert(stacks, "svg", &[]).text();
    let [own, library] = [1, 2].map(|at| frames(&svg)[at].fill);
    assert!(own[0] - own[2] > 120 && library[0] - library[2] < 60, "{own:?} {library:?}");
    assert!(visible_text(&svg).iter().any(|text| text == "libraries"));
}

#[test]
fn the_axis_of_a_chart_follows_the_clock_across_a_gap() {
    let spans = r#"[{"ph":"X","name":"a","ts":7000,"dur":4000},
                    {"ph":"X","name":"b","ts":107000,"dur":4000}]"#;
    let svg = convert(spans, "svg", &["--flame-chart", "--width", "820"]).clean().text();
    let text = visible_text(&svg).join("|");
    assert!(text.contains("|0|1 ms|2 ms|3 ms|100 ms|101 ms|102 ms|103 ms|all|"), "{text}");
    let at_100_ms = svg.lines().find(|line| line.contains(">100 ms<")).unwrap();
    assert!(at_100_ms.contains("translate(400.0)"), "{at_100_ms}");
}

#[test]
fn every_scheme_has_colours() {
    for name in profconv::Palette::NAMES {
        assert!(name.parse::<profconv::Palette>().is_ok(), "{name}");
    }
}
