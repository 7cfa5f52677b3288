//! The patterns by which code is known not to be the user's own.

/// Source files that are not the user's.
pub(super) const LIBRARY_FILES: &str = r"(?x)
    (^|[/\\]) (node_modules | site-packages | dist-packages | gems) [/\\]
  | ^ (node: | chrome-extension: | moz-extension: | pptr: | chrome: | devtools: | resource:
       | extensions:: | v8/ | native\x20 | internal/.*\.js$ | self-hosted$)
  | [/\\] lib(32|64)? [/\\] ((python|pypy) [\d.]* t? | ruby | perl5?) [/\\]
  | (?i: [/\\] python [\d.]* [/\\] lib [/\\] )
  | ^ (<frozen\x20 | <built-in | <internal: | ~$ | \[C\]$ | <cfunc>$)
  | ^ (/rustc/ | /usr/include/ | /usr/lib/go | /usr/local/go/) | /\.cargo/registry/ | /pkg/mod/
  | @v\d+\.\d+\.\d+ [^/]* / .* \.go $";

/// Binaries that are part of the system.
pub(super) const SYSTEM_MODULES: &str = r"(?x)
    ^ (/usr(/local)?)? /lib(32|64|x32)? / | ^ (/System/ | /system/ | /apex/ | \[ | //anon)
  | (?i: [/\\] windows [/\\] )
  | (^|/) (lib(c|m|dl|rt|pthread|stdc\+\+|c\+\+|gcc_s|dyld|objc|system_\w+|c_psr) [.-] [^/]*
           | ld[.-] [^/]* | dyld | node | deno | python[\d.]* | lib(jvm|java|node|python[\d.]*) \. [^/]*) $";

/// Runtimes whose functions are known by their names.
pub(super) const RUNTIME_NAMES: &str =
    r"^(L?(runtime|java|javax|jdk|sun)[./]|(Builtins?|BytecodeHandler|Stub)[:_])";

/// The packages of Go's standard library, whose sources can be anywhere.
pub(super) const GO_PACKAGES: &str = r"(?x) ^ (
    archive | bufio | bytes | cmp | compress | container | context | crypto | database | debug | embed
  | encoding | errors | expvar | flag | fmt | go | hash | html | image | index | internal | io | iter
  | log | maps | math | mime | net | os | path | plugin | reflect | regexp | slices | sort | strconv
  | strings | structs | sync | syscall | testing | text | time | unicode | unique | vendor | weak
  ) (/ | \. [^/\[]* (\[ | $))";

/// The modules of Python's standard library, for profilers that shorten paths to what is imported.
pub(super) const PYTHON_MODULES: &str = r"(?x) ^ (
    __future__ | _aix_support | _bootsubprocess | _collections_abc | _colorize | _compat_pickle
  | _compression | _markupbase | _osx_support | _py_abc | _pydatetime | _pydecimal | _pyio
  | _pylong | _pyrepl | _sitebuiltins | _strptime | _threading_local | _weakrefset | abc | aifc
  | annotationlib | argparse | ast | asynchat | asyncio | asyncore | base64 | bdb | bisect | bz2
  | cProfile | calendar | cgi | cgitb | chunk | cmd | code | codecs | codeop | collections
  | colorsys | compileall | compression | concurrent | configparser | contextlib | contextvars
  | copy | copyreg | crypt | csv | ctypes | curses | dataclasses | datetime | dbm | decimal
  | difflib | dis | distutils | doctest | email | encodings | ensurepip | enum | filecmp
  | fileinput | fnmatch | fractions | ftplib | functools | genericpath | getopt | getpass
  | gettext | glob | graphlib | gzip | hashlib | heapq | hmac | html | http | imaplib | imghdr
  | imp | importlib | inspect | io | ipaddress | json | keyword | lib2to3 | linecache | locale
  | logging | lzma | mailbox | mailcap | mimetypes | modulefinder | multiprocessing | netrc
  | nntplib | ntpath | nturl2path | numbers | opcode | operator | optparse | os | pathlib | pdb
  | pickle | pickletools | pipes | pkgutil | platform | plistlib | poplib | posixpath | pprint
  | profile | pstats | pty | py_compile | pyclbr | pydoc | pydoc_data | queue | quopri | random
  | re | reprlib | rlcompleter | runpy | sched | secrets | selectors | shelve | shlex | shutil
  | signal | site | smtpd | smtplib | sndhdr | socket | socketserver | sqlite3 | sre_compile
  | sre_constants | sre_parse | ssl | stat | statistics | string | stringprep | struct
  | subprocess | sunau | symtable | sysconfig | tabnanny | tarfile | telnetlib | tempfile
  | textwrap | threading | timeit | tkinter | token | tokenize | tomllib | trace | traceback
  | tracemalloc | tty | turtle | types | typing | unittest | urllib | uu | uuid | venv | warnings
  | wave | weakref | webbrowser | wsgiref | xdrlib | xml | xmlrpc | zipapp | zipfile | zipimport
  | zoneinfo
  ) ( [/\\] .* )? \.py $";

/// The standard libraries of C++ and Rust, whose generic code is compiled into the user's binary.
/// A C++ program may have a namespace `core` of its own, so Rust's is known by its modules.
pub(super) const STANDARD_NAMESPACES: &str = r"(?x) ^ (
    std | __gnu_cxx | __cxxabiv1 | __gnu_debug | hashbrown
  | (core | alloc) :: (
        alloc | array | borrow | boxed | cell | char | clone | cmp | collections | convert | f32 | f64
      | fmt | future | hash | hint | intrinsics | iter | mem | num | ops | option | panic | panicking
      | ptr | raw_vec | rc | result | slice | str | string | sync | task | time | vec
    )
  ) ::";
