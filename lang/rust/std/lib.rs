// A description of the standard library: only what keeps a type known along a
// chain of calls. Everything here counts as public, lifetimes are left out, and
// most iterators are the one type `Iter`. What is missing is treated as foreign.

mod collections;
mod iter;
mod known;
mod macros;
mod ops;
mod pointers;
mod primitive;
mod system;
mod traits;
mod values;

use pointers::{borrow, boxed, cell, mem, pin, ptr, rc, sync};
use primitive::{slice, string, text as str};
use collections::vec;
use system::{env, fs, io, path, thread, time};
use traits::{clone, cmp, convert, default, error, fmt, future, hash, marker};
use values::{option, result};

mod prelude {
    use crate::boxed::Box;
    use crate::borrow::ToOwned;
    use crate::clone::Clone;
    use crate::cmp::{Eq, Ord, PartialEq, PartialOrd};
    use crate::convert::{AsMut, AsRef, From, Into, TryFrom, TryInto};
    use crate::default::Default;
    use crate::future::{Future, IntoFuture};
    use crate::iter::{DoubleEndedIterator, ExactSizeIterator, Extend, FromIterator, IntoIterator, Iterator};
    use crate::marker::{Copy, Send, Sized, Sync, Unpin};
    use crate::mem::{align_of, align_of_val, drop, size_of, size_of_val};
    use crate::ops::{AsyncFn, AsyncFnMut, AsyncFnOnce, Drop, Fn, FnMut, FnOnce};
    use crate::option::Option::{self, None, Some};
    use crate::result::Result::{self, Err, Ok};
    use crate::string::{String, ToString};
    use crate::vec::Vec;
}

// What the files of this description see beside the prelude.
mod described {
    use crate::borrow::Cow;
    use crate::cmp::Ordering;
    use crate::iter::Iter;
    use crate::ops::{Add, BitAnd, BitOr, BitXor, Deref, Div, Index, Mul, Neg, Not, Range, Rem, Shl, Shr, Sub};
    use crate::path::{Path, PathBuf};
    use crate::primitive::{Array, Number, Pointer, Slice, SliceIndex};
    use crate::{fmt, io};
}

// What the descriptions of macros expand to.
fn __format() -> fmt::Arguments;
fn __message() -> !;
fn __file<T>() -> T;
fn __string() -> String;
fn __vec<T>(items: Array<T>) -> Vec<T>;

mod task { use crate::future::Poll; use crate::ready; }
