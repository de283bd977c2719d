// Widely used crates. A description stands in for a crate that is not installed,
// and its macros stand in for the real ones always.

mod anyhow {
    use crate::{__bail as bail, __ensure as ensure, format_args as anyhow, format_args as format_err};
    struct Error;
    type Result<T, E = Error> = crate::result::Result<T, E>;
    trait Context<T> {
        fn context<C>(self, context: C) -> Result<T>;
        fn with_context<F>(self, context: F) -> Result<T>;
    }
    impl<T> Context<T> for Option<T> {}
    impl<T, E> Context<T> for Result<T, E> {}
}
mod async_stream { use crate::{__block as stream, __block as try_stream}; }
mod clap {
    trait Parser { fn parse() -> Self; fn try_parse() -> Result<Self, Error>; fn parse_from<I>(arguments: I) -> Self; }
    struct Error;
}
mod tokio { use crate::{__join as join, __pin as pin, __select as select}; }
mod bitflags { use crate::__bitflags as bitflags; }
mod cfg_if { use crate::__cfg_if as cfg_if; }
mod lazy_static { use crate::__lazy_static as lazy_static; }
mod log { use crate::{__log as debug, __log as error, __log as info, __log as log, __log as trace, __log as warn}; }
mod once_cell {
    mod sync { type Lazy<T> = crate::sync::LazyLock<T>; type OnceCell<T> = crate::sync::OnceLock<T>; }
    use self::sync as unsync;
}
mod pretty_assertions { use crate::{assert_eq, assert_ne}; }
mod serde_json {
    use crate::__json as json;
    struct Error;
    type Result<T> = crate::result::Result<T, Error>;
    fn from_str<T>(text: &str) -> Result<T>;
    fn from_slice<T>(bytes: &[u8]) -> Result<T>;
    fn to_string<T>(value: &T) -> Result<String>;
    fn to_string_pretty<T>(value: &T) -> Result<String>;
}
mod tracing { use crate::{__log as debug, __log as error, __log as event, __log as info, __log as trace, __log as warn}; }
