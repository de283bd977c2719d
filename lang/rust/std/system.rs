mod env {
    use crate::env;
    struct VarError;
    fn args() -> Iter<String>;
    fn var<K>(key: K) -> Result<String, VarError>;
    fn var_os<K>(key: K) -> Option<crate::ffi::OsString>;
    fn current_dir() -> io::Result<PathBuf>;
    fn temp_dir() -> PathBuf;
}

mod fs {
    struct File;
    impl File {
        fn open<P>(path: P) -> io::Result<File>;
        fn create<P>(path: P) -> io::Result<File>;
        fn metadata(&self) -> io::Result<Metadata>;
    }
    #[derive(Clone)]
    struct Metadata;
    impl Metadata { fn file_type(&self) -> FileType; fn len(&self) -> u64; }
    #[derive(Clone)]
    struct FileType;
    struct DirEntry;
    impl DirEntry { fn path(&self) -> PathBuf; fn file_name(&self) -> crate::ffi::OsString; fn metadata(&self) -> io::Result<Metadata>; fn file_type(&self) -> io::Result<FileType>; }
    type ReadDir = Iter<io::Result<DirEntry>>;
    fn read<P>(path: P) -> io::Result<Vec<u8>>;
    fn read_to_string<P>(path: P) -> io::Result<String>;
    fn read_dir<P>(path: P) -> io::Result<ReadDir>;
    fn metadata<P>(path: P) -> io::Result<Metadata>;
    fn symlink_metadata<P>(path: P) -> io::Result<Metadata>;
    fn canonicalize<P>(path: P) -> io::Result<PathBuf>;
}

mod io {
    struct Error;
    type Result<T> = crate::result::Result<T, Error>;
    impl Error { fn new<E>(kind: ErrorKind, error: E) -> Error; fn kind(&self) -> ErrorKind; }
    #[derive(Clone)]
    struct ErrorKind;
    trait Read {
        fn read(&mut self, to: &mut [u8]) -> Result<usize>;
        fn read_exact(&mut self, to: &mut [u8]) -> Result<()>;
        fn read_to_end(&mut self, to: &mut Vec<u8>) -> Result<usize>;
        fn read_to_string(&mut self, to: &mut String) -> Result<usize>;
    }
    trait BufRead: Read {
        fn lines(self) -> Iter<Result<String>>;
        fn read_line(&mut self, to: &mut String) -> Result<usize>;
        fn fill_buf(&mut self) -> Result<&[u8]>;
    }
    trait Write {
        fn write(&mut self, bytes: &[u8]) -> Result<usize>;
        fn write_all(&mut self, bytes: &[u8]) -> Result<()>;
        fn write_fmt(&mut self, arguments: fmt::Arguments) -> Result<()>;
        fn flush(&mut self) -> Result<()>;
    }
    mod prelude { use super::{BufRead, Read, Write}; }
    struct BufReader<T>;
    type BufWriter<T> = BufReader<T>;
    impl<T> BufReader<T> { fn new(inner: T) -> Self; fn get_ref(&self) -> &T; fn get_mut(&mut self) -> &mut T; }
    struct Cursor<T>;
    impl<T> Cursor<T> { fn new(inner: T) -> Self; fn get_ref(&self) -> &T; fn get_mut(&mut self) -> &mut T; fn into_inner(self) -> T; }
}

mod path {
    struct Path;
    impl Path {
        fn new<S>(text: &S) -> &Path;
        fn join<P>(&self, other: P) -> PathBuf;
        fn parent(&self) -> Option<&Path>;
        fn ancestors(&self) -> Iter<&Path>;
        fn to_path_buf(&self) -> PathBuf;
        fn to_str(&self) -> Option<&str>;
        fn to_string_lossy(&self) -> Cow<str>;
        fn as_os_str(&self) -> &crate::ffi::OsStr;
        fn file_name(&self) -> Option<&crate::ffi::OsStr>;
        fn file_stem(&self) -> Option<&crate::ffi::OsStr>;
        fn extension(&self) -> Option<&crate::ffi::OsStr>;
        fn strip_prefix<P>(&self, base: P) -> Result<&Path, ()>;
        fn with_extension<S>(&self, extension: S) -> PathBuf;
        fn canonicalize(&self) -> io::Result<PathBuf>;
        fn metadata(&self) -> io::Result<crate::fs::Metadata>;
    }
    #[derive(Clone)]
    struct PathBuf;
    impl Deref for PathBuf { type Target = Path; }
    impl PathBuf { fn new() -> PathBuf; fn as_path(&self) -> &Path; }
}

mod thread {
    fn spawn<T>(f: impl Fn() -> T) -> JoinHandle<T>;
    fn scope<T>(f: impl Fn(&Scope) -> T) -> T;
    struct Scope;
    impl Scope { fn spawn<T>(&self, f: impl Fn() -> T) -> JoinHandle<T>; }
    struct JoinHandle<T>;
    impl<T> JoinHandle<T> { fn join(self) -> crate::result::Result<T, ()>; }
    struct LocalKey<T>;
    impl<T> LocalKey<T> { fn with<R>(&self, f: impl Fn(&T) -> R) -> R; }
    impl<T> LocalKey<crate::cell::RefCell<T>> {
        fn with_borrow<R>(&self, f: impl Fn(&T) -> R) -> R;
        fn with_borrow_mut<R>(&self, f: impl Fn(&mut T) -> R) -> R;
    }
}

mod time {
    #[derive(Clone)]
    struct Duration;
    impl Duration { fn from_secs(count: u64) -> Self; fn from_millis(count: u64) -> Self; }
    #[derive(Clone)]
    struct Instant;
    impl Instant { fn now() -> Self; fn elapsed(&self) -> Duration; }
}
