//! Colours, which follow from a frame's name and what sort of code it is.

use std::fmt;
use std::str::FromStr;

use twox_hash::XxHash3_128;

use crate::base::error::Error;

/// A colour scheme for flame graphs. Parse one of its [names](Self::NAMES) to get it.
///
/// The default has your own code warm and libraries pale, with the kernel in blue, JIT code in
/// green, garbage collection in purple and idle time in grey. The others have the names and the
/// hues that FlameGraph made customary.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Palette(Scheme);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Scheme {
    #[default]
    ByCategory,
    Plain(Shades),
    Java,
    JavaScript,
    Perl,
    Python,
    Rust,
}

impl Palette {
    /// The name of every scheme, the default first.
    pub const NAMES: &[&str] = &[
        "kind", "hot", "mem", "io", "wakeup", "java", "js", "perl", "python", "rust", "red",
        "green", "blue", "aqua", "yellow", "purple", "orange",
    ];

    /// Whether a colour means a [`Category`], so that a legend can explain it.
    pub(super) fn shows_categories(self) -> bool {
        self.0 == Scheme::ByCategory
    }

    pub(super) fn color(self, label: &str, category: Category) -> Color {
        self.shades(label, category).pick(label)
    }

    fn shades(self, label: &str, category: Category) -> Shades {
        let has_any = |parts: &[&str]| parts.iter().any(|part| label.contains(part));
        let is_jit = matches!(category, Category::OwnJit | Category::LibraryJit);
        match self.0 {
            Scheme::ByCategory => category.shades(),
            Scheme::Plain(shades) => shades,
            _ if category == Category::Thread => category.shades(),
            _ if category == Category::Kernel => ORANGE,
            Scheme::Java if label.ends_with("_[i]") => AQUA,
            Scheme::Java if is_jit || has_any(&["/", "java.", "jdk."]) => GREEN,
            Scheme::JavaScript if is_jit || has_any(&[".js", ".mjs", ".cjs", ".ts"]) => GREEN,
            Scheme::Perl if has_any(&["Perl", ".pl", ".pm"]) => GREEN,
            Scheme::Java | Scheme::JavaScript | Scheme::Perl if label.contains("::") => YELLOW,
            Scheme::Python if has_any(&["site-packages", "dist-packages"]) => AQUA,
            Scheme::Python if category == Category::Library => YELLOW,
            Scheme::Rust if category == Category::Library => ORANGE,
            Scheme::Rust if label.contains("::") => AQUA,
            Scheme::Rust => YELLOW,
            _ => RED,
        }
    }
}

impl FromStr for Palette {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(Self(match name {
            "kind" => Scheme::ByCategory,
            "java" => Scheme::Java,
            "js" => Scheme::JavaScript,
            "perl" => Scheme::Perl,
            "python" => Scheme::Python,
            "rust" => Scheme::Rust,
            "hot" => Scheme::Plain(HOT),
            "red" => Scheme::Plain(RED),
            "green" | "mem" => Scheme::Plain(GREEN),
            "blue" | "io" => Scheme::Plain(BLUE),
            "aqua" | "wakeup" => Scheme::Plain(AQUA),
            "yellow" => Scheme::Plain(YELLOW),
            "purple" => Scheme::Plain(PURPLE),
            "orange" => Scheme::Plain(ORANGE),
            _ => return Err(Error::unsupported(format!("no colour scheme `{name}`"))),
        }))
    }
}

/// What sort of code a bar stands for. Where frames of several sorts share a label, the first wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Category {
    OwnJit,
    Own,
    LibraryJit,
    Library,
    Kernel,
    Gc,
    Idle,
    /// A thread, or another bar that is no function.
    Thread,
}

impl Category {
    /// The `class` of its bars, by which the reader knows them again.
    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Own => "own",
            Self::Library => "library",
            Self::OwnJit | Self::LibraryJit => "jit",
            Self::Kernel => "kernel",
            Self::Gc => "gc",
            Self::Idle => "idle",
            Self::Thread => "thread",
        }
    }

    pub(super) fn of_class(class: &str) -> Option<Self> {
        let all = [
            Self::Own,
            Self::OwnJit,
            Self::Library,
            Self::Kernel,
            Self::Gc,
            Self::Idle,
            Self::Thread,
        ];
        all.into_iter().find(|category| category.class() == class)
    }

    pub(super) fn legend(self) -> (Color, &'static str) {
        let text = match self {
            Self::Own => "own code",
            Self::OwnJit => "own code, JIT",
            Self::Library => "libraries",
            Self::LibraryJit => "libraries, JIT",
            Self::Kernel => "kernel",
            Self::Gc => "garbage collection",
            Self::Idle => "idle",
            Self::Thread => "threads",
        };
        (self.shades().at(0.5), text)
    }

    fn shades(self) -> Shades {
        match self {
            Self::Own => Shades(Color(246, 138, 78), Color(253, 196, 84)),
            Self::OwnJit => GREEN,
            Self::Library => Shades(Color(226, 208, 178), Color(240, 228, 204)),
            Self::LibraryJit => Shades(Color(196, 220, 188), Color(218, 234, 208)),
            Self::Kernel => BLUE,
            Self::Gc => PURPLE,
            Self::Idle => Shades(Color(226, 226, 226), Color(234, 234, 234)),
            Self::Thread => Shades(Color(196, 204, 214), Color(208, 215, 223)),
        }
    }
}

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Color(u8, u8, u8);

impl Color {
    pub(super) const UNCHANGED: Self = Self(218, 218, 218);

    /// Red for growth and blue for a fall. `strength` is from -1 to 1, and not zero.
    pub(super) fn of_change(strength: f64) -> Self {
        let shades = if strength > 0.0 { GROWN } else { FALLEN };
        shades.at(strength.abs())
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rgb({},{},{})", self.0, self.1, self.2)
    }
}

/// The colours between two. All are light enough for black text.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Shades(Color, Color);

const HOT: Shades = Shades(Color(238, 96, 64), Color(252, 212, 72));
const RED: Shades = Shades(Color(232, 104, 100), Color(250, 148, 140));
const ORANGE: Shades = Shades(Color(232, 140, 40), Color(252, 180, 84));
const YELLOW: Shades = Shades(Color(212, 196, 64), Color(240, 228, 112));
const GREEN: Shades = Shades(Color(100, 192, 108), Color(156, 222, 124));
const AQUA: Shades = Shades(Color(84, 192, 196), Color(140, 224, 220));
const BLUE: Shades = Shades(Color(120, 168, 232), Color(164, 204, 248));
const PURPLE: Shades = Shades(Color(192, 140, 228), Color(214, 172, 242));
const GROWN: Shades = Shades(Color(232, 212, 210), Color(248, 96, 84));
const FALLEN: Shades = Shades(Color(208, 216, 232), Color(84, 148, 248));

impl Shades {
    /// The same label always gets the same shade.
    fn pick(self, label: &str) -> Color {
        self.at(f64::from(XxHash3_128::oneshot(label.as_bytes()) as u8) / 255.0)
    }

    fn at(self, share: f64) -> Color {
        let Self(from, to) = self;
        let mix =
            |from: u8, to: u8| (f64::from(from) * (1.0 - share) + f64::from(to) * share) as u8;
        Color(mix(from.0, to.0), mix(from.1, to.1), mix(from.2, to.2))
    }
}
