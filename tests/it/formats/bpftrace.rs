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
    let on_its_own_line = "@[\n    f+1\n]:\n{ .count = 3, .average = 4, .total = 12 }\n";
    assert_eq!(folded(on_its_own_line, &[]).clean().stacks(), "f 12");
    folded(format!("{stats}@name[\n    g+1\n]: app\n"), &[]).fails("not a number");
}

#[test]
fn a_histogram_counts_its_events() {
    let entry =
        "@us[\n    g+1\n]: \n(..., 0)   1 |@   |\n[1]        3 |@@@ |\n[2K, 4K)   5 |@@@@|\n";
    assert_eq!(folded(format!("{entry}\n{entry}"), &[]).clean().stacks(), "g 18");
}

#[test]
fn raw_stacks_are_bare_addresses() {
    let text = "@[\nffffffff81e3c0aa\nffffffff82000130\n]: 12\n";
    assert_eq!(folded(text, &[]).clean().stacks(), "ffffffff82000130;ffffffff81e3c0aa 12");
}

#[test]
fn an_inlined_frame_is_in_the_module_of_its_host() {
    let text = "@[\n\t55d0c0a01150 lex (inlined)\n\t55d0c0a01150 parse+16 (/bin/app)\n]: 5\n";
    assert_eq!(top(text, &[]).clean().function("lex")["module"], "/bin/app");
}

#[test]
fn running_totals_are_refused_and_intervals_are_summed() {
    let printing = |value: fn(u32) -> u32| -> String {
        (0..20).map(|key| format!("@[\n    f+{key}\n]: {}\n", value(key))).collect()
    };
    folded(printing(|_| 2) + "\n" + &printing(|key| 2 + key), &[])
        .fails("line 62")
        .fails("clear()");
    let intervals = printing(|_| 2) + "12:00:01\n" + &printing(|key| 1 + key % 2 * 2);
    assert_eq!(folded(intervals, &[]).clean().stacks(), "f 80");
}

#[test]
fn an_entry_that_is_not_whole_is_damage() {
    let whole = "@[\n    f+1\n]: 2\n";
    assert_eq!(folded(format!("{whole}@[\n    g+"), &[]).warns("cut off").stacks(), "f 2");
    assert_eq!(folded(format!("Lost 3 events\n{whole}"), &[]).warns("3 times").stacks(), "f 2");
    folded(format!("@[\n    g+1\n{whole}"), &[]).fails("line 1");
    folded(format!("{whole}    g+1\n]: 9\n"), &[]).fails("--salvage");
}

fn entries(entries: &[(&str, u32)]) -> String {
    entries.iter().map(|(name, value)| format!("@[\n    {name}+1\n]: {value}\n")).collect()
}

#[test]
fn running_totals_of_a_small_map_are_refused() {
    let first = entries(&[("f", 3), ("g", 9)]);
    // `END { print(@); }` prints the map, and then bpftrace does as it exits.
    folded(first.repeat(2), &[]).fails("line 7").fails("clear()");
    folded(first.clone() + &entries(&[("h", 1), ("f", 5), ("g", 20)]), &[]).fails("clear()");
    folded(entries(&[("f", 3)]) + "\n" + &entries(&[("f", 5)]), &[]).fails("clear()");
    let cleared = first + &entries(&[("h", 1), ("f", 5)]);
    assert_eq!(folded(cleared, &[]).clean().stacks(), "f 8 / g 9 / h 1");
}

#[test]
fn one_stack_in_many_processes_is_summed() {
    let workers: Vec<_> = (1..=20).map(|value| ("f", value)).collect();
    assert_eq!(folded(entries(&workers), &[]).clean().stacks(), "f 210");
}
