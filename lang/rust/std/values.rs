mod option {
    #[derive(Clone)]
    enum Option<T> { None, Some(T) }
    impl<T> Option<T> {
        fn is_some(&self) -> bool;
        fn is_none(&self) -> bool;
        fn is_some_and(self, f: impl Fn(T) -> bool) -> bool;
        fn is_none_or(self, f: impl Fn(T) -> bool) -> bool;
        fn as_ref(&self) -> Option<&T>;
        fn as_mut(&mut self) -> Option<&mut T>;
        fn as_deref(&self) -> Option<&<T as Deref>::Target>;
        fn as_deref_mut(&mut self) -> Option<&mut <T as Deref>::Target>;
        fn as_slice(&self) -> &[T];
        fn unwrap(self) -> T;
        fn unwrap_unchecked(self) -> T;
        fn expect(self, message: &str) -> T;
        fn unwrap_or(self, other: T) -> T;
        fn unwrap_or_else(self, f: impl Fn() -> T) -> T;
        fn unwrap_or_default(self) -> T;
        fn map<U>(self, f: impl Fn(T) -> U) -> Option<U>;
        fn inspect(self, f: impl Fn(&T)) -> Self;
        fn map_or<U>(self, other: U, f: impl Fn(T) -> U) -> U;
        fn map_or_else<U>(self, other: impl Fn() -> U, f: impl Fn(T) -> U) -> U;
        fn ok_or<E>(self, error: E) -> Result<T, E>;
        fn ok_or_else<E>(self, f: impl Fn() -> E) -> Result<T, E>;
        fn iter(&self) -> Iter<&T>;
        fn iter_mut(&mut self) -> Iter<&mut T>;
        fn and<U>(self, other: Option<U>) -> Option<U>;
        fn and_then<U>(self, f: impl Fn(T) -> Option<U>) -> Option<U>;
        fn filter(self, f: impl Fn(&T) -> bool) -> Self;
        fn or(self, other: Self) -> Self;
        fn xor(self, other: Self) -> Self;
        fn or_else(self, f: impl Fn() -> Self) -> Self;
        fn insert(&mut self, value: T) -> &mut T;
        fn get_or_insert(&mut self, value: T) -> &mut T;
        fn get_or_insert_with(&mut self, f: impl Fn() -> T) -> &mut T;
        fn get_or_insert_default(&mut self) -> &mut T;
        fn take(&mut self) -> Self;
        fn take_if(&mut self, f: impl Fn(&mut T) -> bool) -> Self;
        fn replace(&mut self, value: T) -> Self;
        fn zip<U>(self, other: Option<U>) -> Option<(T, U)>;
    }
    impl<T> Option<&T> { fn cloned(self) -> Option<T>; fn copied(self) -> Option<T>; }
    impl<T> Option<&mut T> { fn cloned(self) -> Option<T>; fn copied(self) -> Option<T>; }
    impl<T> Option<Option<T>> { fn flatten(self) -> Option<T>; }
    impl<T, E> Option<Result<T, E>> { fn transpose(self) -> Result<Option<T>, E>; }
    impl<T> IntoIterator for Option<T> { type Item = T; type IntoIter = Iter<T>; }
    impl<T> IntoIterator for &Option<T> { type Item = &T; type IntoIter = Iter<&T>; }
    impl<T> IntoIterator for &mut Option<T> { type Item = &mut T; type IntoIter = Iter<&mut T>; }
    impl<A, V: FromIterator<A>> FromIterator<Option<A>> for Option<V> {}
}

mod result {
    #[derive(Clone)]
    enum Result<T, E> { Ok(T), Err(E) }
    impl<T, E> Result<T, E> {
        fn is_ok(&self) -> bool;
        fn is_err(&self) -> bool;
        fn is_ok_and(self, f: impl Fn(T) -> bool) -> bool;
        fn is_err_and(self, f: impl Fn(E) -> bool) -> bool;
        fn ok(self) -> Option<T>;
        fn err(self) -> Option<E>;
        fn as_ref(&self) -> Result<&T, &E>;
        fn as_mut(&mut self) -> Result<&mut T, &mut E>;
        fn as_deref(&self) -> Result<&<T as Deref>::Target, &E>;
        fn map<U>(self, f: impl Fn(T) -> U) -> Result<U, E>;
        fn map_or<U>(self, other: U, f: impl Fn(T) -> U) -> U;
        fn map_or_else<U>(self, other: impl Fn(E) -> U, f: impl Fn(T) -> U) -> U;
        fn map_err<F>(self, f: impl Fn(E) -> F) -> Result<T, F>;
        fn inspect(self, f: impl Fn(&T)) -> Self;
        fn inspect_err(self, f: impl Fn(&E)) -> Self;
        fn iter(&self) -> Iter<&T>;
        fn unwrap(self) -> T;
        fn expect(self, message: &str) -> T;
        fn unwrap_err(self) -> E;
        fn expect_err(self, message: &str) -> E;
        fn unwrap_or(self, other: T) -> T;
        fn unwrap_or_else(self, f: impl Fn(E) -> T) -> T;
        fn unwrap_or_default(self) -> T;
        fn and<U>(self, other: Result<U, E>) -> Result<U, E>;
        fn and_then<U>(self, f: impl Fn(T) -> Result<U, E>) -> Result<U, E>;
        fn or<F>(self, other: Result<T, F>) -> Result<T, F>;
        fn or_else<F>(self, f: impl Fn(E) -> Result<T, F>) -> Result<T, F>;
    }
    impl<T, E> Result<&T, E> { fn cloned(self) -> Result<T, E>; fn copied(self) -> Result<T, E>; }
    impl<T, E> Result<Option<T>, E> { fn transpose(self) -> Option<Result<T, E>>; }
    impl<T, E> IntoIterator for Result<T, E> { type Item = T; type IntoIter = Iter<T>; }
    impl<T, E> IntoIterator for &Result<T, E> { type Item = &T; type IntoIter = Iter<&T>; }
    impl<A, E, V: FromIterator<A>> FromIterator<Result<A, E>> for Result<V, E> {}
}
