use serde_json::json;

use super::cpuprofile::frame;
use crate::support::{folded, top};

#[test]
fn sizes_come_from_the_tree_and_not_from_the_samples() {
    let leaf = json!({"callFrame": frame("b"), "selfSize": 64, "id": 3, "children": []});
    let caller = json!({"callFrame": frame("a"), "selfSize": 16, "id": 2, "children": [leaf]});
    let head = json!({"callFrame": frame("(root)"), "selfSize": 0, "id": 1, "children": [caller]});
    let text =
        json!({"head": head, "samples": [{"size": 999, "nodeId": 8, "ordinal": 1}]}).to_string();
    assert_eq!(folded(&text, &[]).clean().stacks(), "a 16 / a;b 64");
    assert_eq!(top(&text, &[]).total("size"), 80);
    let cut = &text[..text.len() - 9];
    assert_eq!(folded(cut, &[]).warns("cut off").stacks(), "a 16 / a;b 64");
}
