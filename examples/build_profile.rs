//! Builds a profile from samples of your own, and prints it as folded stacks.

use profconv::{OutputFormat, ProfileBuilder, StackId, Symbol, Thread, Unit};

fn main() -> profconv::Result<()> {
    let mut builder = ProfileBuilder::new();
    let allocated = builder.metric("allocated", Unit::Bytes);
    let thread = builder.thread(Thread::named("main"));
    for (names, bytes) in [(["main", "parse"], 4_096), (["main", "render"], 512)] {
        let mut stack = StackId::ROOT;
        for name in names {
            let frame = builder.frame(Symbol::native(name));
            stack = builder.stack(stack, frame);
        }
        builder.add_sample(stack, thread, &[(allocated, bytes)])?;
    }
    profconv::write(&builder.finish()?, OutputFormat::Folded, std::io::stdout())?;
    Ok(())
}
