// All numbers are the one type Number, which the provider gives their width.
#[derive(Clone)]
struct Number;
struct u8; struct u16; struct u32; struct u64; struct u128; struct usize;
struct i8; struct i16; struct i32; struct i64; struct i128; struct isize; struct f32; struct f64;
impl Number {
    const MAX: Self;
    const MIN: Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    fn round(self) -> Self;
    fn count_ones(self) -> Self;
    fn leading_zeros(self) -> Self;
    fn trailing_zeros(self) -> Self;
    fn next_power_of_two(self) -> Self;
    fn to_ascii_lowercase(self) -> Self;
    fn to_ascii_uppercase(self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn pow(self, other: Self) -> Self;
    fn powi(self, other: Self) -> Self;
    fn abs_diff(self, other: Self) -> Self;
    fn div_ceil(self, other: Self) -> Self;
    fn rem_euclid(self, other: Self) -> Self;
    fn saturating_add(self, other: Self) -> Self;
    fn saturating_sub(self, other: Self) -> Self;
    fn saturating_mul(self, other: Self) -> Self;
    fn wrapping_add(self, other: Self) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;
    fn wrapping_mul(self, other: Self) -> Self;
    fn checked_add(self, other: Self) -> Option<Self>;
    fn checked_sub(self, other: Self) -> Option<Self>;
    fn checked_mul(self, other: Self) -> Option<Self>;
    fn checked_div(self, other: Self) -> Option<Self>;
    fn checked_pow(self, other: Self) -> Option<Self>;
    fn from_str_radix(text: &str, radix: u32) -> Result<Self, crate::num::ParseIntError>;
}

#[derive(Clone)]
struct bool;
impl bool { fn then<T>(self, f: impl Fn() -> T) -> Option<T>; fn then_some<T>(self, value: T) -> Option<T>; }

#[derive(Clone)]
struct char;
impl char {
    fn from_u32(code: u32) -> Option<char>;
    fn len_utf8(self) -> usize;
    fn len_utf16(self) -> usize;
    fn to_digit(self, radix: u32) -> Option<u32>;
    fn encode_utf8(self, to: &mut [u8]) -> &mut str;
    fn to_ascii_lowercase(&self) -> char;
    fn to_ascii_uppercase(&self) -> char;
    fn to_lowercase(self) -> Iter<char>;
    fn to_uppercase(self) -> Iter<char>;
    fn escape_debug(self) -> Iter<char>;
    fn escape_default(self) -> Iter<char>;
}

#[derive(Clone)]
struct Pointer<T>;
impl<T> Pointer<T> {
    fn add(self, count: usize) -> Self;
    fn sub(self, count: usize) -> Self;
    fn offset(self, count: usize) -> Self;
    fn cast<U>(self) -> Pointer<U>;
    fn read(self) -> T;
    fn as_ref(self) -> Option<&T>;
    fn as_mut(self) -> Option<&mut T>;
}

#[derive(Clone)]
struct Array<T>;
impl<T> Array<T> { fn map<U>(self, f: impl Fn(T) -> U) -> Array<U>; fn as_slice(&self) -> &[T]; }
impl<T> IntoIterator for Array<T> { type Item = T; type IntoIter = Iter<T>; }
impl<T> IntoIterator for &Array<T> { type Item = &T; type IntoIter = Iter<&T>; }
impl<T> IntoIterator for &mut Array<T> { type Item = &mut T; type IntoIter = Iter<&mut T>; }

trait SliceIndex<T> { type Output; }
impl<T> SliceIndex<[T]> for usize { type Output = T; }
impl<T, N> SliceIndex<[T]> for Range<N> { type Output = [T]; }

struct Slice<T>;
impl<T> Index<usize> for [T] { type Output = T; }
impl<T, N> Index<Range<N>> for [T] { type Output = [T]; }
impl<T> IntoIterator for &[T] { type Item = &T; type IntoIter = Iter<&T>; }
impl<T> IntoIterator for &mut [T] { type Item = &mut T; type IntoIter = Iter<&mut T>; }
impl<T> AsRef<[T]> for [T] {}
impl<T> [T] {
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn iter(&self) -> Iter<&T>;
    fn iter_mut(&mut self) -> Iter<&mut T>;
    fn to_vec(&self) -> Vec<T>;
    fn into_vec(self: Box<Self>) -> Vec<T>;
    fn repeat(&self, count: usize) -> Vec<T>;
    fn as_ptr(&self) -> Pointer<T>;
    fn as_mut_ptr(&mut self) -> Pointer<T>;
    fn get<I>(&self, index: I) -> Option<&<I as SliceIndex<[T]>>::Output>;
    fn get_mut<I>(&mut self, index: I) -> Option<&mut <I as SliceIndex<[T]>>::Output>;
    fn get_unchecked<I>(&self, index: I) -> &<I as SliceIndex<[T]>>::Output;
    fn get_unchecked_mut<I>(&mut self, index: I) -> &mut <I as SliceIndex<[T]>>::Output;
    fn split_at(&self, at: usize) -> (&[T], &[T]);
    fn split_at_mut(&mut self, at: usize) -> (&mut [T], &mut [T]);
    fn split(&self, f: impl Fn(&T) -> bool) -> Iter<&[T]>;
    fn splitn(&self, count: usize, f: impl Fn(&T) -> bool) -> Iter<&[T]>;
    fn chunk_by(&self, f: impl Fn(&T, &T) -> bool) -> Iter<&[T]>;
    fn partition_point(&self, f: impl Fn(&T) -> bool) -> usize;
    fn binary_search(&self, value: &T) -> Result<usize, usize>;
    fn binary_search_by(&self, f: impl Fn(&T) -> Ordering) -> Result<usize, usize>;
    fn binary_search_by_key<K>(&self, key: &K, f: impl Fn(&T) -> K) -> Result<usize, usize>;
    fn first(&self) -> Option<&T>;
    fn last(&self) -> Option<&T>;
    fn first_mut(&mut self) -> Option<&mut T>;
    fn last_mut(&mut self) -> Option<&mut T>;
    fn split_first(&self) -> Option<(&T, &[T])>;
    fn split_last(&self) -> Option<(&T, &[T])>;
    fn split_first_mut(&mut self) -> Option<(&mut T, &mut [T])>;
    fn split_last_mut(&mut self) -> Option<(&mut T, &mut [T])>;
    fn windows(&self, size: usize) -> Iter<&[T]>;
    fn chunks(&self, size: usize) -> Iter<&[T]>;
    fn chunks_exact(&self, size: usize) -> Iter<&[T]>;
    fn rchunks(&self, size: usize) -> Iter<&[T]>;
    fn chunks_mut(&mut self, size: usize) -> Iter<&mut [T]>;
    fn chunks_exact_mut(&mut self, size: usize) -> Iter<&mut [T]>;
    fn strip_prefix(&self, part: &[T]) -> Option<&[T]>;
    fn strip_suffix(&self, part: &[T]) -> Option<&[T]>;
    fn sort_by(&mut self, f: impl Fn(&T, &T) -> Ordering);
    fn sort_unstable_by(&mut self, f: impl Fn(&T, &T) -> Ordering);
    fn sort_by_key<K>(&mut self, f: impl Fn(&T) -> K);
    fn sort_unstable_by_key<K>(&mut self, f: impl Fn(&T) -> K);
    fn sort_by_cached_key<K>(&mut self, f: impl Fn(&T) -> K);
}
impl [String] { fn join(&self, separator: &str) -> String; fn concat(&self) -> String; }
impl [&str] { fn join(&self, separator: &str) -> String; fn concat(&self) -> String; }
impl<T> [Vec<T>] { fn concat(&self) -> Vec<T>; }

mod slice {
    use super::SliceIndex;
    type Iter<T> = crate::iter::Iter<&T>;
    type IterMut<T> = crate::iter::Iter<&mut T>;
    fn from_ref<T>(value: &T) -> &[T];
    fn from_raw_parts<T>(start: Pointer<T>, length: usize) -> &[T];
    fn from_raw_parts_mut<T>(start: Pointer<T>, length: usize) -> &mut [T];
}

struct str;
impl<I> Index<I> for str { type Output = str; }
impl str {
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn as_bytes(&self) -> &[u8];
    fn bytes(&self) -> Iter<u8>;
    fn chars(&self) -> Iter<char>;
    fn char_indices(&self) -> Iter<(usize, char)>;
    fn parse<F>(&self) -> Result<F, <F as crate::str::FromStr>::Err>;
    fn get<I>(&self, index: I) -> Option<&str>;
    fn split_at(&self, at: usize) -> (&str, &str);
    fn repeat(&self, count: usize) -> String;
    fn replace(&self, pattern: impl Fn(char), with: &str) -> String;
    fn trim(&self) -> &str;
    fn trim_start(&self) -> &str;
    fn trim_end(&self) -> &str;
    fn trim_left(&self) -> &str;
    fn trim_right(&self) -> &str;
    fn to_lowercase(&self) -> String;
    fn to_uppercase(&self) -> String;
    fn to_ascii_lowercase(&self) -> String;
    fn to_ascii_uppercase(&self) -> String;
    fn lines(&self) -> Iter<&str>;
    fn split_whitespace(&self) -> Iter<&str>;
    fn split_ascii_whitespace(&self) -> Iter<&str>;
    fn contains(&self, pattern: impl Fn(char)) -> bool;
    fn starts_with(&self, pattern: impl Fn(char)) -> bool;
    fn ends_with(&self, pattern: impl Fn(char)) -> bool;
    fn find(&self, pattern: impl Fn(char)) -> Option<usize>;
    fn rfind(&self, pattern: impl Fn(char)) -> Option<usize>;
    fn split(&self, pattern: impl Fn(char)) -> Iter<&str>;
    fn rsplit(&self, pattern: impl Fn(char)) -> Iter<&str>;
    fn split_terminator(&self, pattern: impl Fn(char)) -> Iter<&str>;
    fn split_inclusive(&self, pattern: impl Fn(char)) -> Iter<&str>;
    fn matches(&self, pattern: impl Fn(char)) -> Iter<&str>;
    fn splitn(&self, count: usize, pattern: impl Fn(char)) -> Iter<&str>;
    fn rsplitn(&self, count: usize, pattern: impl Fn(char)) -> Iter<&str>;
    fn split_once(&self, pattern: impl Fn(char)) -> Option<(&str, &str)>;
    fn rsplit_once(&self, pattern: impl Fn(char)) -> Option<(&str, &str)>;
    fn strip_prefix(&self, pattern: impl Fn(char)) -> Option<&str>;
    fn strip_suffix(&self, pattern: impl Fn(char)) -> Option<&str>;
    fn trim_matches(&self, pattern: impl Fn(char)) -> &str;
    fn trim_start_matches(&self, pattern: impl Fn(char)) -> &str;
    fn trim_end_matches(&self, pattern: impl Fn(char)) -> &str;
}

mod text {
    type Bytes = Iter<u8>;
    type CharIndices = Iter<(usize, char)>;
    type Chars = Iter<char>;
    type Lines = Iter<&str>;
    struct Utf8Error;
    trait FromStr { type Err; fn from_str(text: &str) -> Result<Self, Self::Err>; }
    fn from_utf8(bytes: &[u8]) -> Result<&str, Utf8Error>;
    fn from_utf8_unchecked(bytes: &[u8]) -> &str;
}

mod string {
    #[derive(Clone)]
    struct String;
    struct FromUtf8Error;
    trait ToString { fn to_string(&self) -> String; }
    impl<T: fmt::Display> ToString for T {}
    impl Deref for String { type Target = str; }
    impl<T> Add<T> for String { type Output = String; }
    impl String {
        fn new() -> String;
        fn with_capacity(capacity: usize) -> String;
        fn from_utf8(bytes: Vec<u8>) -> Result<String, FromUtf8Error>;
        fn from_utf8_lossy(bytes: &[u8]) -> Cow<str>;
        fn as_str(&self) -> &str;
        fn as_bytes(&self) -> &[u8];
        fn into_bytes(self) -> Vec<u8>;
        fn into_boxed_str(self) -> Box<str>;
        fn len(&self) -> usize;
        fn is_empty(&self) -> bool;
        fn pop(&mut self) -> Option<char>;
        fn remove(&mut self, at: usize) -> char;
        fn split_off(&mut self, at: usize) -> String;
        fn drain<R>(&mut self, range: R) -> Iter<char>;
        fn retain(&mut self, f: impl Fn(char) -> bool);
    }
}
