//! The secrets of URLs reach no output.

use std::io::Read;

use profconv::Format;

use crate::support::{folded, run};

const SPANS: &str = r#"[
{"ph":"M","name":"thread_name","pid":1,"tid":1,"args":{"name":"pg://ann:SECRET@db/shop"}},
{"ph":"M","name":"process_name","pid":1,"args":{"name":"tab https://a.test/#token=SECRET"}},
{"ph":"X","name":"GET /cart?session=SECRET","pid":1,"tid":1,"ts":0,"dur":5},
{"ph":"X","name":"f (https://a.test/b.js?key=SECRET:3:9)","pid":1,"tid":1,"ts":1,"dur":2},
{"ph":"X","name":"g (data:text/javascript,let k = 'SECRET':1:1)","pid":1,"tid":2,"ts":0,"dur":2}]"#;

#[test]
fn no_output_or_report_has_them() {
    let written = Format::all().filter(|format| format.is_writable());
    let conversions = written.map(|format| vec!["-", "-t", format.name()]);
    for args in conversions.chain([vec!["top", "-", "--json"], vec!["info", "-"]]) {
        let mut output = run(SPANS, &args).ok().stdout;
        let mut unzipped = Vec::new();
        if flate2::read::GzDecoder::new(&output[..]).read_to_end(&mut unzipped).is_ok() {
            output = unzipped;
        }
        let text = String::from_utf8_lossy(&output);
        assert!(!text.is_empty() && !text.contains("SECRET"), "{args:?}");
    }
}

#[test]
fn a_script_is_one_whatever_its_query() {
    let text = "f (http://a.test/b.js?v=1:3) 2\nf (http://u:p@a.test/b.js?v=2:3) 5\n";
    assert_eq!(folded(text, &[]).clean().stacks(), "f (http://a.test/b.js:3) 7");
}
