use quick_xml::events::Event;

use crate::support::convert;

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
    assert_eq!(layout("m;f 1\nm;f2 2\nm;f;x 4\n", &[]), "all 0+7, m 0+7, f 0+5, f2 5+2, x 1+4");
}

#[test]
fn narrow_frames_leave_their_weight_in_the_parent() {
    let input = "m;wide 80\nm;edge 10\nm;thin;deep 4\nr1 3\nr2 3\n";
    assert_eq!(layout(input, &["--min-width", "10"]), "all 0+100, m 0+94, edge 4+10, wide 14+80");
    assert_eq!(
        layout(input, &["--min-width", "5"]),
        "all 0+100, m 0+94, [narrow frames] 94+6, edge 4+10, wide 14+80"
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
    assert_eq!(
        frames(&convert(&input, "svg", &[]).text())[2].title,
        "f (4,000,000 nanoseconds, 100.00%)"
    );
    assert_eq!(
        frames(&convert(&input, "svg", &["--metric", "samples"]).text())[2].title,
        "f (4 samples, 100.00%)"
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
    assert!(svg.contains("&lt;..</text>") || svg.contains("&lt;é..</text>"), "{svg}");
}

#[test]
fn the_search_button_can_be_seen() {
    let svg = crate::support::convert("a;b 1\n", "svg", &[]).clean().text();
    assert!(svg.contains("#search { text-anchor:end; opacity:0.6;"), "{svg}");
}
