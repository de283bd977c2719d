trait Deref { type Target; fn deref(&self) -> &Self::Target; }
trait DerefMut: Deref { fn deref_mut(&mut self) -> &mut Self::Target; }
impl<T> Deref for &T { type Target = T; }
impl<T> Deref for &mut T { type Target = T; }
trait Drop {}
trait Index<I> { type Output; fn index(&self, index: I) -> &Self::Output; }
trait IndexMut<I>: Index<I> { fn index_mut(&mut self, index: I) -> &mut Self::Output; }

// A bound such as FnMut(A) -> R is read as Fn<(A,), Output = R>.
trait Fn<Args> { type Output; }
trait FnMut<Args> {}
trait FnOnce<Args> {}
trait AsyncFn<Args> {}
trait AsyncFnMut<Args> {}
trait AsyncFnOnce<Args> {}

trait Add<Rhs = Self> { type Output; fn add(self, other: Rhs) -> Self::Output; }
trait Sub<Rhs = Self> { type Output; fn sub(self, other: Rhs) -> Self::Output; }
trait Mul<Rhs = Self> { type Output; fn mul(self, other: Rhs) -> Self::Output; }
trait Div<Rhs = Self> { type Output; fn div(self, other: Rhs) -> Self::Output; }
trait Rem<Rhs = Self> { type Output; fn rem(self, other: Rhs) -> Self::Output; }
trait BitAnd<Rhs = Self> { type Output; fn bitand(self, other: Rhs) -> Self::Output; }
trait BitOr<Rhs = Self> { type Output; fn bitor(self, other: Rhs) -> Self::Output; }
trait BitXor<Rhs = Self> { type Output; fn bitxor(self, other: Rhs) -> Self::Output; }
trait Shl<Rhs = Self> { type Output; fn shl(self, other: Rhs) -> Self::Output; }
trait Shr<Rhs = Self> { type Output; fn shr(self, other: Rhs) -> Self::Output; }
trait Neg { type Output; fn neg(self) -> Self::Output; }
trait Not { type Output; fn not(self) -> Self::Output; }

// All ranges are one type.
#[derive(Clone)]
struct Range<T> { start: T, end: T }
type RangeFrom<T> = Range<T>;
type RangeTo<T> = Range<T>;
type RangeInclusive<T> = Range<T>;
type RangeToInclusive<T> = Range<T>;
type RangeFull = Range<usize>;
impl<T> Range<T> { fn start(&self) -> &T; fn end(&self) -> &T; fn contains(&self, value: &T) -> bool; fn is_empty(&self) -> bool; }
impl<T> Iterator for Range<T> { type Item = T; }
impl<T> DoubleEndedIterator for Range<T> {}
impl<T> ExactSizeIterator for Range<T> {}

#[derive(Clone)]
enum Bound<T> { Included(T), Excluded(T), Unbounded }
trait RangeBounds<T> { fn start_bound(&self) -> Bound<&T>; fn end_bound(&self) -> Bound<&T>; }
#[derive(Clone)]
enum ControlFlow<B, C = ()> { Continue(C), Break(B) }
