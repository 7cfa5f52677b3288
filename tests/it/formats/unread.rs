//! Profiles that have no reader are named, and never taken for another format.

use crate::support::top;

#[test]
fn a_profile_without_a_reader_is_named_with_the_way_round() {
    for (start, name, way_round) in [
        (
            "Version: 3.2.0\nFile format: 4\nTRACE START [2026-03-04 10:11:12]",
            "Xdebug",
            "mode=profile",
        ),
        ("JAVA PROFILE 1.0.1, created Mon Aug  4", "HPROF", "Flight Recorder"),
        ("CPU: Core 2\nsamples  %        image name    symbol name", "OProfile", "perf record"),
        ("<profile>\n    <size>8</size>\n    <call_tree>1</call_tree>", "Sysprof", "perf record"),
        (" 0xffff81 : idle+0xb/0x10 [kernel]\n\t12", "SystemTap", "stackcollapse-stap"),
        ("@ cycles [35 samples]", "pmcstat", "stackcollapse-pmc"),
        ("Script_quest log opened (PC)", "Papyrus", "speedscope"),
        ("\u{feff}Level,Function Name,Number of Calls,", "Visual Studio", "collapse-vsprof"),
        (
            "war:Column filter is ON.\nFunction Stack,CPU Time:Self,Module",
            "VTune",
            "collapse-vtune",
        ),
        ("Process, Stack, Module, Weight, % Weight, Count", "xperf", "samply"),
        ("Data Source:      Stackshots", "spindump", "`sample`"),
        ("PK\u{3}\u{4}\u{14}\0\0\0IPCounts.txt", "Very Sleepy", "callgrind"),
    ] {
        top(format!("{start}\nmain;load 10\nmain;save 5\n"), &[]).fails(name).fails(way_round);
    }
}
