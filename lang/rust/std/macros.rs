// Each macro puts its arguments where the real one would, and has its type.

macro_rules! format_args { ($($t:tt)*) => { $crate::__format($($t)*) } }
macro_rules! format { ($($t:tt)*) => { $crate::__format($($t)*); $crate::__string() } }
macro_rules! print { ($($t:tt)*) => { $crate::__format($($t)*); } }
macro_rules! println { ($($t:tt)*) => { $crate::__format($($t)*); } }
macro_rules! eprint { ($($t:tt)*) => { $crate::__format($($t)*); } }
macro_rules! eprintln { ($($t:tt)*) => { $crate::__format($($t)*); } }
macro_rules! write { ($to:expr $(, $($t:tt)*)?) => { $to.write_fmt($crate::__format($($($t)*)?)) } }
macro_rules! writeln { ($to:expr $(, $($t:tt)*)?) => { $to.write_fmt($crate::__format($($($t)*)?)) } }
macro_rules! panic { ($($t:tt)*) => { $crate::__message($($t)*) } }
macro_rules! unreachable { ($($t:tt)*) => { $crate::__message($($t)*) } }
macro_rules! todo { ($($t:tt)*) => { $crate::__format($($t)*); $crate::__message() } }
macro_rules! unimplemented { ($($t:tt)*) => { $crate::__format($($t)*); $crate::__message() } }
macro_rules! compile_error { ($($t:tt)*) => { $crate::__message() } }

macro_rules! assert { ($a:expr $(, $($t:tt)*)?) => { if $a { $crate::__message($($($t)*)?) } } }
macro_rules! debug_assert { ($a:expr $(, $($t:tt)*)?) => { if $a { $crate::__message($($($t)*)?) } } }
macro_rules! assert_eq { ($a:expr, $b:expr $(, $($t:tt)*)?) => { $a; $b; $($crate::__format($($t)*);)? } }
macro_rules! assert_ne { ($a:expr, $b:expr $(, $($t:tt)*)?) => { $a; $b; $($crate::__format($($t)*);)? } }
macro_rules! debug_assert_eq { ($a:expr, $b:expr $(, $($t:tt)*)?) => { $a; $b; $($crate::__format($($t)*);)? } }
macro_rules! debug_assert_ne { ($a:expr, $b:expr $(, $($t:tt)*)?) => { $a; $b; $($crate::__format($($t)*);)? } }
macro_rules! matches { ($e:expr, $p:pat $(if $g:expr)? $(,)?) => { match $e { $p $(if $g)? => true, _ => false } } }
macro_rules! assert_matches {
    ($e:expr, $p:pat $(if $g:expr)? $(=> $then:expr)? $(, $($t:tt)*)?) => {
        match $e { $p $(if $g)? => { $($then)? } _ => { $($crate::__format($($t)*);)? } }
    }
}

macro_rules! vec { ($($t:tt)*) => { $crate::__vec([$($t)*]) } }
macro_rules! try { ($e:expr $(,)?) => { $e? } }
macro_rules! dbg { ($e:expr $(,)?) => { $e }; ($($e:expr),* $(,)?) => { ($($e,)*) } }
macro_rules! pin { ($e:expr $(,)?) => { $crate::pin::Pin::new(&mut $e) } }
macro_rules! ready { ($e:expr $(,)?) => { $crate::future::__ready($e) } }
macro_rules! addr_of { ($e:expr) => { &raw const $e } }
macro_rules! addr_of_mut { ($e:expr) => { &raw mut $e } }
macro_rules! offset_of { ($t:ty, $($field:tt)+) => { let value: $t; value.$($field)+; 0usize } }
macro_rules! thread_local {
    ($($(#[$m:meta])* $v:vis static $name:ident: $t:ty = $e:expr);* $(;)?) => {
        $($(#[$m])* $v static $name: $crate::thread::LocalKey<$t> = $e;)*
    }
}

macro_rules! cfg { ($($t:tt)*) => { true } }
macro_rules! is_x86_feature_detected { ($($t:tt)*) => { true } }
macro_rules! concat { ($($e:expr),* $(,)?) => { $($e;)* "" } }
macro_rules! env { ($($t:tt)*) => { "" } }
macro_rules! option_env { ($($t:tt)*) => { Some("") } }
macro_rules! file { () => { "" } }
macro_rules! module_path { () => { "" } }
macro_rules! line { () => { 0u32 } }
macro_rules! column { () => { 0u32 } }
macro_rules! include_str { ($e:expr $(,)?) => { $crate::__file::<&str>($e) } }
macro_rules! include_bytes { ($e:expr $(,)?) => { $crate::__file::<&[u8]>($e) } }

// The macros of the crates in known.rs.

macro_rules! __log {
    () => {};
    ($text:literal $($t:tt)*) => { $crate::__format($text $($t)*); };
    ($key:ident: $e:expr, $($t:tt)*) => { $e; $crate::__log!($($t)*) };
    ($($key:ident).+ = $(%)? $(?)? $e:expr $(, $($t:tt)*)?) => { $e; $crate::__log!($($($t)*)?) };
    ($(%)? $(?)? $e:expr $(, $($t:tt)*)?) => { $e; $crate::__log!($($($t)*)?) };
}
macro_rules! __bail { ($($t:tt)*) => { $crate::__format($($t)*); return } }
macro_rules! __ensure { ($a:expr $(, $($t:tt)*)?) => { $a; $($crate::__format($($t)*);)? } }
macro_rules! __lazy_static {
    ($($(#[$m:meta])* $v:vis static ref $name:ident: $t:ty = $e:expr;)*) => {
        $($(#[$m])* $v static $name: $crate::sync::LazyLock<$t> = $e;)*
    }
}
macro_rules! __cfg_if {
    ($(if #[$m:meta] { $($then:tt)* }) else+ $(else { $($rest:tt)* })?) => { $($($then)*)+ $($($rest)*)? }
}
macro_rules! __json {
    ([$($t:tt)*]) => { $crate::__json!(@each $($t)*) };
    ({$($t:tt)*}) => { $crate::__json!(@each $($t)*) };
    (@each) => { $crate::__file() };
    (@each $(,)? $(:)? null $($t:tt)*) => { $crate::__json!(@each $($t)*) };
    (@each $(,)? $(:)? [$($inner:tt)*] $($t:tt)*) => { $crate::__json!(@each $($inner)*); $crate::__json!(@each $($t)*) };
    (@each $(,)? $(:)? {$($inner:tt)*} $($t:tt)*) => { $crate::__json!(@each $($inner)*); $crate::__json!(@each $($t)*) };
    (@each ,) => { $crate::__file() };
    (@each $(,)? $(:)? $e:expr $(: $($t:tt)*)?) => { $e; $crate::__json!(@each $($($t)*)?) };
    (@each $(,)? $(:)? $e:expr, $($t:tt)*) => { $e; $crate::__json!(@each $($t)*) };
    ($e:expr) => { $e; $crate::__file() };
}
macro_rules! __bitflags {
    ($($(#[$m:meta])* $v:vis struct $name:ident: $t:ty { $($(#[$($inner:tt)*])* const $flag:tt = $e:expr;)* })*) => {
        $(
            $(#[$m])* $v struct $name($t);
            impl $name {
                $(pub const $flag: Self = $e;)*
                pub fn empty() -> Self;
                pub fn all() -> Self;
                pub fn bits(&self) -> $t;
                pub fn contains(&self, other: Self) -> bool;
                pub fn is_empty(&self) -> bool;
                pub fn insert(&mut self, other: Self);
                pub fn remove(&mut self, other: Self);
                pub fn set(&mut self, other: Self, value: bool);
            }
        )*
    }
}
macro_rules! __block { ($($t:tt)*) => { async { $($t)* }; $crate::__file() } }
macro_rules! __join { ($($e:expr),* $(,)?) => { ($($e.await,)*) } }
macro_rules! __pin { ($($name:ident),* $(,)?) => { $($name;)* } }
macro_rules! __select {
    () => { $crate::__message() };
    (biased; $($t:tt)*) => { $crate::__select!($($t)*) };
    (else => $then:expr $(,)?) => { $then };
    ($p:pat = $e:expr $(, if $g:expr)? => $then:block $(,)? $($t:tt)*) => {
        $($g;)? match $e.await { $p => $then, _ => $crate::__select!($($t)*) }
    };
    ($p:pat = $e:expr $(, if $g:expr)? => $then:expr $(, $($t:tt)*)?) => {
        $($g;)? match $e.await { $p => $then, _ => $crate::__select!($($($t)*)?) }
    };
}
