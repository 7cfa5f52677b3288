use crate::support::{folded, top};

const MAPS: &str = include_str!("../../../golden/bpftrace/two-maps.txt");

#[test]
fn maps_are_kept_apart() {
    assert_eq!(
        folded(MAPS, &[]).warns("not @bytes").stacks(),
        "[unknown] 1 / main;operator+(A, A) 3 / main;read;entry_SYSCALL_64_after_hwframe;vfs_read 5"
    );
    assert_eq!(folded(MAPS, &["--metric", "@bytes"]).clean().stacks(), "main;read 4096");
}

#[test]
fn the_kernel_stack_is_the_inner_one_in_either_order() {
    let text = "@[\n    main+4\n, \n    fault+1\n    asm_exc_page_fault+30\n]: 2\n";
    assert_eq!(folded(text, &[]).clean().stacks(), "main;asm_exc_page_fault;fault 2");
}

#[test]
fn other_keys_name_a_thread() {
    let text = "@[7, a, \n    f+1\n]: 2\n@[8, b, \n    f+9\n]: 3\n";
    assert_eq!(top(text, &["--thread", "8, b"]).ok().total("samples"), 3);
}

#[test]
fn the_idle_loop_is_idle() {
    let text =
        "@[\n    do_idle+1\n    cpu_startup_entry+2\n]: 9\n@[\n    do_idle+1\n    main+2\n]: 1\n";
    assert_eq!(folded(text, &["--no-idle"]).ok().stacks(), "main;do_idle 1");
}

#[test]
fn only_sums_of_stacks_are_weight() {
    let stats = "@[\n    f+1\n]: count 3, average 4, total 12\n";
    assert_eq!(folded(stats, &[]).clean().stacks(), "f 12");
    let leftover = format!("{stats}@start[41]: 998877\n");
    assert_eq!(folded(leftover, &["--strict"]).warns("no stacks").stacks(), "f 12");
    let histogram = format!("{stats}@h[\n    g+1\n]: \n[2, 4)   5 |@@@@|\n");
    assert_eq!(folded(histogram, &[]).warns("not a number").stacks(), "f 12");
}

#[test]
fn damage_costs_only_its_own_lines() {
    assert_eq!(folded("@[\n    f+1\n]: 2\n@[\n    g+", &[]).warns("cut off").stacks(), "f 2");
    assert_eq!(folded("@[\n    f+1\nLost 3 events\n]: 2\n", &[]).warns("line 3").stacks(), "f 2");
    assert_eq!(folded("@[\n    g+1\n@[\n    f+1\n]: 2\n", &[]).warns("line 1").stacks(), "f 2");
}
