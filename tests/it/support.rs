//! Running the binary, and reading what it prints.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::Value;

/// The binary under test: the one that `PROFCONV` names, or else the one that Cargo built.
pub fn binary() -> &'static str {
    static PATH: LazyLock<String> = LazyLock::new(|| match std::env::var("PROFCONV") {
        Ok(path) => project(&path).display().to_string(),
        Err(_) => env!("CARGO_BIN_EXE_profconv").to_owned(),
    });
    &PATH
}

/// A path below the project's root.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A finished run of the binary.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command, stdin: &[u8]) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A run that fails early does not read all of its input.
            scope.spawn(move || drop(pipe.write_all(stdin)));
            child.wait_with_output().unwrap()
        });
        let stderr = String::from_utf8(output.stderr).unwrap();
        let code = output.status.code().unwrap_or_else(|| panic!("{}: {stderr}", output.status));
        Self { code, stdout: output.stdout, stderr }
    }

    /// Requires success, with or without warnings.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{}", self.stderr);
        self
    }

    /// Requires success and no warning.
    #[track_caller]
    pub fn clean(self) -> Self {
        assert_eq!(self.stderr, "");
        self.ok()
    }

    /// Requires success and exactly one warning, which holds `words`.
    #[track_caller]
    pub fn warns(self, words: &str) -> Self {
        let is_one = self.stderr.starts_with("warning: ") && self.stderr.lines().count() == 1;
        assert!(
            is_one && self.stderr.contains(words),
            "expected one warning with {words:?}: {}",
            self.stderr
        );
        self.ok()
    }

    /// Requires exit code 1, no output, and an error that holds `words`.
    #[track_caller]
    pub fn fails(self, words: &str) -> Self {
        assert_eq!((self.code, self.text().as_str()), (1, ""), "{}", self.stderr);
        assert!(self.stderr.contains(words), "expected an error with {words:?}: {}", self.stderr);
        self
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    /// The lines of stdout, joined by ` / `.
    pub fn stacks(&self) -> String {
        self.text().lines().collect::<Vec<_>>().join(" / ")
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.stdout).unwrap()
    }

    /// From the JSON of `top` or `info`.
    #[track_caller]
    pub fn total(&self, metric: &str) -> i64 {
        only(&self.json()["metrics"], metric)["total"].as_i64().unwrap()
    }

    /// From the JSON of `top`: the one function with this name.
    #[track_caller]
    pub fn function(&self, name: &str) -> Value {
        only(&self.json()["functions"], name)
    }

    /// From the JSON of `top`: a function's self and inclusive cost.
    #[track_caller]
    pub fn cost(&self, name: &str, metric: &str) -> (i64, i64) {
        let function = self.function(name);
        let part = |part: &str| {
            function[part][metric]
                .as_i64()
                .unwrap_or_else(|| panic!("no {part} {metric} in {function}"))
        };
        (part("self"), part("inclusive"))
    }
}

#[track_caller]
fn only(list: &Value, name: &str) -> Value {
    let found: Vec<_> =
        list.as_array().unwrap().iter().filter(|item| item["name"] == name).collect();
    assert_eq!(found.len(), 1, "expected one {name:?} in {list}");
    found[0].clone()
}

/// Runs the binary with `input` on stdin.
pub fn run(input: impl AsRef<[u8]>, args: &[&str]) -> Run {
    Run::of(Command::new(binary()).args(args), input.as_ref())
}

/// Converts `input` to a format, on stdout.
pub fn convert(input: impl AsRef<[u8]>, format: &str, args: &[&str]) -> Run {
    run(input, &[&["-", "-t", format], args].concat())
}

pub fn folded(input: impl AsRef<[u8]>, args: &[&str]) -> Run {
    convert(input, "folded", args)
}

/// Runs `top --json --limit 0`.
pub fn top(input: impl AsRef<[u8]>, args: &[&str]) -> Run {
    run(input, &[&["top", "-", "--json", "--limit", "0"], args].concat())
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// A temporary directory to run the binary in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Every file below the folder, sorted.
    pub fn files(&self) -> Vec<String> {
        let relative = |path: PathBuf| {
            path.strip_prefix(self.0.path()).unwrap().to_string_lossy().replace('\\', "/")
        };
        files_below(self.0.path()).into_iter().map(relative).collect()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command
    }

    /// Runs the binary with arguments that are split at spaces.
    pub fn run(&self, args: &str) -> Run {
        Run::of(self.command(binary()).args(args.split(' ')), b"")
    }
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| !entry.file_type().is_dir()).map(walkdir::DirEntry::into_path).collect()
}

/// An input under `golden/`, whose folder is named after its format.
pub struct Golden {
    pub path: PathBuf,
    pub format: String,
    pub bytes: Vec<u8>,
}

pub fn golden_inputs() -> Vec<Golden> {
    let golden = |path: PathBuf| {
        let format = path.parent()?.file_name()?.to_str()?.to_owned();
        let is_input = profconv::Format::named(&format).is_some()
            && path.extension().is_none_or(|ending| ending != "expected" && ending != "md");
        is_input.then(|| Golden { bytes: std::fs::read(&path).unwrap(), path, format })
    };
    files_below(&project("golden")).into_iter().filter_map(golden).collect()
}
