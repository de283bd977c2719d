mod clone {
    trait Clone { fn clone(&self) -> Self; fn clone_from(&mut self, other: &Self); }
    impl<T> Clone for &T {}
}

mod cmp {
    #[derive(Clone)]
    enum Ordering { Less, Equal, Greater }
    impl Ordering { fn reverse(self) -> Self; fn then(self, other: Self) -> Self; fn then_with(self, f: impl Fn() -> Self) -> Self; }
    #[derive(Clone)]
    struct Reverse<T>(pub T);
    trait PartialEq<Rhs = Self> { fn eq(&self, other: &Rhs) -> bool; fn ne(&self, other: &Rhs) -> bool; }
    trait Eq: PartialEq {}
    trait PartialOrd<Rhs = Self>: PartialEq<Rhs> { fn partial_cmp(&self, other: &Rhs) -> Option<Ordering>; }
    trait Ord: Eq + PartialOrd {
        fn cmp(&self, other: &Self) -> Ordering;
        fn max(self, other: Self) -> Self;
        fn min(self, other: Self) -> Self;
        fn clamp(self, low: Self, high: Self) -> Self;
    }
    fn max<T>(a: T, b: T) -> T;
    fn min<T>(a: T, b: T) -> T;
}

mod convert {
    enum Infallible {}
    trait From<T> { fn from(value: T) -> Self; }
    trait Into<T> { fn into(self) -> T; }
    trait TryFrom<T> { type Error; fn try_from(value: T) -> Result<Self, Self::Error>; }
    trait TryInto<T> { type Error; fn try_into(self) -> Result<T, Self::Error>; }
    trait AsRef<T> { fn as_ref(&self) -> &T; }
    trait AsMut<T> { fn as_mut(&mut self) -> &mut T; }
    impl<T, U> From<U> for T {}
    impl<T, U> Into<U> for T {}
    impl<T, U> TryInto<U> for T {}
    fn identity<T>(value: T) -> T;
}

mod default {
    trait Default { fn default() -> Self; }
}

mod error {
    trait Error: fmt::Debug + fmt::Display { fn source(&self) -> Option<&dyn Error>; }
    impl dyn Error {
        fn downcast_ref<T>(&self) -> Option<&T>;
        fn downcast_mut<T>(&mut self) -> Option<&mut T>;
        fn downcast<T>(self: Box<Self>) -> Result<Box<T>, Box<Self>>;
    }
}

mod fmt {
    struct Arguments;
    struct Error;
    struct Formatter;
    type Result = crate::result::Result<(), Error>;
    trait Debug { fn fmt(&self, f: &mut Formatter) -> Result; }
    trait Display { fn fmt(&self, f: &mut Formatter) -> Result; }
    trait Write {
        fn write_str(&mut self, text: &str) -> Result;
        fn write_char(&mut self, c: char) -> Result;
        fn write_fmt(&mut self, arguments: Arguments) -> Result;
    }
    impl Formatter {
        fn write_str(&mut self, text: &str) -> Result;
        fn write_fmt(&mut self, arguments: Arguments) -> Result;
        fn debug_struct(&mut self, name: &str) -> DebugStruct;
        fn debug_tuple(&mut self, name: &str) -> DebugStruct;
        fn debug_list(&mut self) -> DebugStruct;
        fn debug_set(&mut self) -> DebugStruct;
        fn debug_map(&mut self) -> DebugStruct;
    }
    struct DebugStruct;
    impl DebugStruct { fn field(&mut self) -> &mut Self; fn entry(&mut self) -> &mut Self; fn entries(&mut self) -> &mut Self; fn finish(&mut self) -> Result; }
}

mod future {
    trait Future { type Output; }
    trait IntoFuture { type Output; }
    impl<F: Future> Future for &mut F { type Output = F::Output; }
    impl<F: Future> Future for Box<F> { type Output = F::Output; }
    impl<P: Deref> Future for crate::pin::Pin<P> { type Output = <P::Target as Future>::Output; }
    fn ready<T>(value: T) -> impl Future<Output = T>;
    #[derive(Clone)]
    enum Poll<T> { Ready(T), Pending }
    impl<T> Poll<T> { fn map<U>(self, f: impl Fn(T) -> U) -> Poll<U>; }
    fn __ready<T>(poll: Poll<T>) -> T;
}

mod hash {
    trait Hash { fn hash<H>(&self, state: &mut H); }
    trait Hasher { fn finish(&self) -> u64; fn write(&mut self, bytes: &[u8]); }
    trait BuildHasher { type Hasher: Hasher; fn build_hasher(&self) -> Self::Hasher; }
}

mod marker {
    trait Copy: Clone {}
    trait Send {}
    trait Sized {}
    trait Sync {}
    trait Unpin {}
    #[derive(Clone)]
    struct PhantomData<T>;
}
