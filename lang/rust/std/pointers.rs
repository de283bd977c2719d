mod borrow {
    trait Borrow<T> { fn borrow(&self) -> &T; }
    trait BorrowMut<T> { fn borrow_mut(&mut self) -> &mut T; }
    trait ToOwned { type Owned; fn to_owned(&self) -> Self::Owned; }
    impl<T: Clone> ToOwned for T { type Owned = T; }
    impl ToOwned for str { type Owned = String; }
    impl ToOwned for Path { type Owned = PathBuf; }
    impl<T> ToOwned for [T] { type Owned = Vec<T>; }
    #[derive(Clone)]
    enum Cow<B: ToOwned> { Borrowed(&B), Owned(B::Owned) }
    impl<B> Deref for Cow<B> { type Target = B; }
    impl<B> AsRef<B> for Cow<B> {}
    impl<B: ToOwned> Cow<B> { fn into_owned(self) -> B::Owned; fn to_mut(&mut self) -> &mut B::Owned; }
}

mod boxed {
    struct Box<T>;
    impl Clone for Box<str> {}
    impl<T> Clone for Box<[T]> {}
    impl<T> Deref for Box<T> { type Target = T; }
    impl<T> AsRef<T> for Box<T> {}
    impl<T> AsMut<T> for Box<T> {}
    impl<T> IntoIterator for &Box<[T]> { type Item = &T; type IntoIter = Iter<&T>; }
    impl<T> Box<T> {
        fn new(value: T) -> Self;
        fn pin(value: T) -> crate::pin::Pin<Self>;
        fn leak(this: Self) -> &mut T;
        fn into_raw(this: Self) -> Pointer<T>;
        fn from_raw(raw: Pointer<T>) -> Self;
    }
}

mod cell {
    #[derive(Clone)]
    struct Cell<T>;
    impl<T> Cell<T> {
        fn new(value: T) -> Self;
        fn get(&self) -> T;
        fn set(&self, value: T);
        fn take(&self) -> T;
        fn replace(&self, value: T) -> T;
        fn get_mut(&mut self) -> &mut T;
        fn into_inner(self) -> T;
    }
    #[derive(Clone)]
    struct RefCell<T>;
    impl<T> RefCell<T> {
        fn new(value: T) -> Self;
        fn borrow(&self) -> Ref<T>;
        fn borrow_mut(&self) -> Ref<T>;
        fn try_borrow(&self) -> Result<Ref<T>, ()>;
        fn try_borrow_mut(&self) -> Result<Ref<T>, ()>;
        fn take(&self) -> T;
        fn replace(&self, value: T) -> T;
        fn get_mut(&mut self) -> &mut T;
        fn into_inner(self) -> T;
    }
    struct UnsafeCell<T>;
    impl<T> UnsafeCell<T> { fn new(value: T) -> Self; fn get(&self) -> Pointer<T>; fn get_mut(&mut self) -> &mut T; fn into_inner(self) -> T; }
    // Ref stands for every guard.
    struct Ref<T>;
    impl<T> Deref for Ref<T> { type Target = T; }
    impl<T> Ref<T> { fn map<U>(this: Self, f: impl Fn(&T) -> &U) -> Ref<U>; }
    type RefMut<T> = Ref<T>;
    type OnceCell<T> = crate::sync::OnceLock<T>;
    type LazyCell<T> = crate::sync::LazyLock<T>;
}

mod mem {
    use crate::offset_of;
    fn drop<T>(value: T);
    fn take<T>(place: &mut T) -> T;
    fn replace<T>(place: &mut T, value: T) -> T;
    fn swap<T>(a: &mut T, b: &mut T);
    fn size_of<T>() -> usize;
    fn size_of_val<T>(value: &T) -> usize;
    fn align_of<T>() -> usize;
    fn align_of_val<T>(value: &T) -> usize;
    fn transmute<T, U>(value: T) -> U;
    fn zeroed<T>() -> T;
    struct ManuallyDrop<T>;
    impl<T> Deref for ManuallyDrop<T> { type Target = T; }
    impl<T> ManuallyDrop<T> { fn new(value: T) -> Self; fn into_inner(this: Self) -> T; fn take(this: &mut Self) -> T; }
    struct MaybeUninit<T>;
    impl<T> MaybeUninit<T> {
        fn new(value: T) -> Self;
        fn uninit() -> Self;
        fn as_ptr(&self) -> Pointer<T>;
        fn as_mut_ptr(&mut self) -> Pointer<T>;
        fn assume_init(self) -> T;
        fn assume_init_ref(&self) -> &T;
        fn assume_init_mut(&mut self) -> &mut T;
    }
}

mod pin {
    use crate::pin;
    struct Pin<P>;
    impl<P: Deref> Deref for Pin<P> { type Target = P::Target; }
    impl<P: Deref> Pin<P> {
        fn new(pointer: P) -> Self;
        fn new_unchecked(pointer: P) -> Self;
        fn as_ref(&self) -> Pin<&P::Target>;
        fn as_mut(&mut self) -> Pin<&mut P::Target>;
    }
    impl<T> Pin<&mut T> { fn get_mut(self) -> &mut T; fn get_unchecked_mut(self) -> &mut T; }
    impl<T> Pin<&T> { fn get_ref(self) -> &T; }
}

mod ptr {
    use crate::{addr_of, addr_of_mut};
    fn read<T>(from: Pointer<T>) -> T;
    #[derive(Clone)]
    struct NonNull<T>;
    impl<T> NonNull<T> {
        fn new(pointer: Pointer<T>) -> Option<Self>;
        fn new_unchecked(pointer: Pointer<T>) -> Self;
        fn as_ptr(self) -> Pointer<T>;
        fn as_ref(&self) -> &T;
        fn as_mut(&mut self) -> &mut T;
        fn cast<U>(self) -> NonNull<U>;
    }
}

mod rc {
    #[derive(Clone)]
    struct Rc<T>;
    impl<T> Deref for Rc<T> { type Target = T; }
    impl<T> AsRef<T> for Rc<T> {}
    impl<T> Rc<T> {
        fn new(value: T) -> Self;
        fn downgrade(this: &Self) -> Weak<T>;
        fn make_mut(this: &mut Self) -> &mut T;
        fn get_mut(this: &mut Self) -> Option<&mut T>;
        fn try_unwrap(this: Self) -> Result<T, Self>;
        fn into_inner(this: Self) -> Option<T>;
        fn unwrap_or_clone(this: Self) -> T;
    }
    #[derive(Clone)]
    struct Weak<T>;
    impl<T> Weak<T> { fn new() -> Self; fn upgrade(&self) -> Option<Rc<T>>; }
}

mod sync {
    use crate::rc::Weak;
    type Arc<T> = crate::rc::Rc<T>;
    type MutexGuard<T> = crate::cell::Ref<T>;
    type RwLockReadGuard<T> = MutexGuard<T>;
    type RwLockWriteGuard<T> = MutexGuard<T>;
    type LockResult<T> = Result<T, PoisonError<T>>;
    struct PoisonError<T>;
    impl<T> PoisonError<T> { fn into_inner(self) -> T; }
    struct Mutex<T>;
    impl<T> Mutex<T> {
        fn new(value: T) -> Self;
        fn lock(&self) -> LockResult<MutexGuard<T>>;
        fn try_lock(&self) -> LockResult<MutexGuard<T>>;
        fn get_mut(&mut self) -> LockResult<&mut T>;
        fn into_inner(self) -> LockResult<T>;
    }
    struct RwLock<T>;
    impl<T> RwLock<T> {
        fn new(value: T) -> Self;
        fn read(&self) -> LockResult<MutexGuard<T>>;
        fn write(&self) -> LockResult<MutexGuard<T>>;
        fn get_mut(&mut self) -> LockResult<&mut T>;
        fn into_inner(self) -> LockResult<T>;
    }
    struct Condvar;
    impl Condvar { fn wait<T>(&self, guard: T) -> LockResult<T>; }
    struct OnceLock<T>;
    impl<T> OnceLock<T> {
        fn new() -> Self;
        fn get(&self) -> Option<&T>;
        fn get_mut(&mut self) -> Option<&mut T>;
        fn set(&self, value: T) -> Result<(), T>;
        fn get_or_init(&self, f: impl Fn() -> T) -> &T;
    }
    struct LazyLock<T>;
    impl<T> Deref for LazyLock<T> { type Target = T; }
    impl<T> LazyLock<T> { fn new(f: impl Fn() -> T) -> Self; }

    mod mpsc {
        fn channel<T>() -> (Sender<T>, Receiver<T>);
        fn sync_channel<T>(bound: usize) -> (Sender<T>, Receiver<T>);
        #[derive(Clone)]
        struct Sender<T>;
        type SyncSender<T> = Sender<T>;
        impl<T> Sender<T> { fn send(&self, value: T) -> Result<(), SendError<T>>; }
        struct SendError<T>(pub T);
        struct RecvError;
        struct Receiver<T>;
        impl<T> IntoIterator for Receiver<T> { type Item = T; type IntoIter = Iter<T>; }
        impl<T> IntoIterator for &Receiver<T> { type Item = T; type IntoIter = Iter<T>; }
        impl<T> Receiver<T> {
            fn recv(&self) -> Result<T, RecvError>;
            fn try_recv(&self) -> Result<T, RecvError>;
            fn recv_timeout<D>(&self, limit: D) -> Result<T, RecvError>;
            fn iter(&self) -> Iter<T>;
            fn try_iter(&self) -> Iter<T>;
        }
    }
}
