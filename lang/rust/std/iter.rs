// Iter stands for every iterator that has no methods of its own worth knowing.
#[derive(Clone)]
struct Iter<T>;
impl<T> Iterator for Iter<T> { type Item = T; }
impl<T> DoubleEndedIterator for Iter<T> {}
impl<T> ExactSizeIterator for Iter<T> {}
impl<T> Iter<T> { fn as_slice(&self) -> &[T]; fn as_mut_slice(&mut self) -> &mut [T]; }
impl<T> Iter<&mut T> { fn into_slice(self) -> &mut [T]; }
impl Iter<char> { fn as_str(&self) -> &str; }

#[derive(Clone)]
struct Peekable<I>;
impl<I: Iterator> Iterator for Peekable<I> { type Item = I::Item; }
impl<I> DoubleEndedIterator for Peekable<I> {}
impl<I> ExactSizeIterator for Peekable<I> {}
impl<I: Iterator> Peekable<I> {
    fn peek(&mut self) -> Option<&I::Item>;
    fn peek_mut(&mut self) -> Option<&mut I::Item>;
    fn next_if(&mut self, f: impl Fn(&I::Item) -> bool) -> Option<I::Item>;
    fn next_if_eq<T>(&mut self, value: &T) -> Option<I::Item>;
}

type Chain<I, J> = Iter<<I as Iterator>::Item>;
type Cloned<I> = Iter<<<I as Iterator>::Item as Deref>::Target>;
type Copied<I> = Cloned<I>;
type Empty<T> = Iter<T>;
type Enumerate<I> = Iter<(usize, <I as Iterator>::Item)>;
type Filter<I, F> = Iter<<I as Iterator>::Item>;
type Fuse<I> = Iter<<I as Iterator>::Item>;
type Once<T> = Iter<T>;
type Rev<I> = Iter<<I as Iterator>::Item>;
type Skip<I> = Iter<<I as Iterator>::Item>;
type Take<I> = Iter<<I as Iterator>::Item>;
type Zip<I, J> = Iter<(<I as Iterator>::Item, <J as Iterator>::Item)>;

fn empty<T>() -> Iter<T>;
fn once<T>(value: T) -> Iter<T>;
fn repeat<T>(value: T) -> Iter<T>;
fn repeat_n<T>(value: T, count: usize) -> Iter<T>;
fn repeat_with<T>(f: impl Fn() -> T) -> Iter<T>;
fn from_fn<T>(f: impl Fn() -> Option<T>) -> Iter<T>;
fn successors<T>(first: Option<T>, f: impl Fn(&T) -> Option<T>) -> Iter<T>;
fn zip<A: IntoIterator, B: IntoIterator>(a: A, b: B) -> Iter<(A::Item, B::Item)>;

trait IntoIterator { type Item; type IntoIter: Iterator<Item = Self::Item>; fn into_iter(self) -> Self::IntoIter; }
impl<I: Iterator> IntoIterator for I { type Item = I::Item; type IntoIter = I; }
impl<I: Iterator> Iterator for &mut I { type Item = I::Item; }
impl<I: Iterator> Iterator for Box<I> { type Item = I::Item; }
impl<I: DoubleEndedIterator> DoubleEndedIterator for &mut I {}
impl<I: DoubleEndedIterator> DoubleEndedIterator for Box<I> {}

trait FromIterator<A> { fn from_iter<I: IntoIterator<Item = A>>(items: I) -> Self; }
trait Extend<A> { fn extend<I: IntoIterator<Item = A>>(&mut self, items: I); }
trait FusedIterator: Iterator {}
trait ExactSizeIterator: Iterator { fn len(&self) -> usize; }
trait DoubleEndedIterator: Iterator {
    fn next_back(&mut self) -> Option<Self::Item>;
    fn nth_back(&mut self, n: usize) -> Option<Self::Item>;
    fn rfind(&mut self, f: impl Fn(&Self::Item) -> bool) -> Option<Self::Item>;
    fn rfold<B>(self, first: B, f: impl Fn(B, Self::Item) -> B) -> B;
}

trait Iterator {
    type Item;
    fn next(&mut self) -> Option<Self::Item>;
    fn size_hint(&self) -> (usize, Option<usize>);
    fn count(self) -> usize;
    fn last(self) -> Option<Self::Item>;
    fn nth(&mut self, n: usize) -> Option<Self::Item>;
    fn by_ref(&mut self) -> &mut Self;
    fn step_by(self, n: usize) -> Iter<Self::Item>;
    fn skip(self, n: usize) -> Iter<Self::Item>;
    fn take(self, n: usize) -> Iter<Self::Item>;
    fn rev(self) -> Iter<Self::Item>;
    fn fuse(self) -> Iter<Self::Item>;
    fn cycle(self) -> Iter<Self::Item>;
    fn peekable(self) -> Peekable<Self>;
    fn cloned(self) -> Cloned<Self>;
    fn copied(self) -> Cloned<Self>;
    fn enumerate(self) -> Iter<(usize, Self::Item)>;
    fn chain<U: IntoIterator<Item = Self::Item>>(self, other: U) -> Iter<Self::Item>;
    fn zip<U: IntoIterator>(self, other: U) -> Iter<(Self::Item, U::Item)>;
    fn flatten(self) -> Iter<<Self::Item as IntoIterator>::Item>;
    fn map<B, F: Fn(Self::Item) -> B>(self, f: F) -> Iter<B>;
    fn map_while<B, F: Fn(Self::Item) -> Option<B>>(self, f: F) -> Iter<B>;
    fn filter_map<B, F: Fn(Self::Item) -> Option<B>>(self, f: F) -> Iter<B>;
    fn flat_map<U: IntoIterator, F: Fn(Self::Item) -> U>(self, f: F) -> Iter<U::Item>;
    fn scan<S, B>(self, state: S, f: impl Fn(&mut S, Self::Item) -> Option<B>) -> Iter<B>;
    fn filter(self, f: impl Fn(&Self::Item) -> bool) -> Iter<Self::Item>;
    fn skip_while(self, f: impl Fn(&Self::Item) -> bool) -> Iter<Self::Item>;
    fn take_while(self, f: impl Fn(&Self::Item) -> bool) -> Iter<Self::Item>;
    fn inspect(self, f: impl Fn(&Self::Item)) -> Iter<Self::Item>;
    fn for_each(self, f: impl Fn(Self::Item));
    fn try_for_each<R>(&mut self, f: impl Fn(Self::Item) -> R) -> R;
    fn collect<B: FromIterator<Self::Item>>(self) -> B;
    fn partition<B: FromIterator<Self::Item>>(self, f: impl Fn(&Self::Item) -> bool) -> (B, B);
    fn unzip<A, B, X: FromIterator<A>, Y: FromIterator<B>>(self) -> (X, Y) where Self: Iterator<Item = (A, B)>;
    fn fold<B>(self, first: B, f: impl Fn(B, Self::Item) -> B) -> B;
    fn try_fold<B, R>(&mut self, first: B, f: impl Fn(B, Self::Item) -> R) -> R;
    fn reduce(self, f: impl Fn(Self::Item, Self::Item) -> Self::Item) -> Option<Self::Item>;
    fn all(&mut self, f: impl Fn(Self::Item) -> bool) -> bool;
    fn any(&mut self, f: impl Fn(Self::Item) -> bool) -> bool;
    fn find(&mut self, f: impl Fn(&Self::Item) -> bool) -> Option<Self::Item>;
    fn find_map<B>(&mut self, f: impl Fn(Self::Item) -> Option<B>) -> Option<B>;
    fn position(&mut self, f: impl Fn(Self::Item) -> bool) -> Option<usize>;
    fn rposition(&mut self, f: impl Fn(Self::Item) -> bool) -> Option<usize>;
    fn max(self) -> Option<Self::Item>;
    fn min(self) -> Option<Self::Item>;
    fn max_by_key<B>(self, f: impl Fn(&Self::Item) -> B) -> Option<Self::Item>;
    fn min_by_key<B>(self, f: impl Fn(&Self::Item) -> B) -> Option<Self::Item>;
    fn max_by(self, f: impl Fn(&Self::Item, &Self::Item) -> Ordering) -> Option<Self::Item>;
    fn min_by(self, f: impl Fn(&Self::Item, &Self::Item) -> Ordering) -> Option<Self::Item>;
    fn sum<S>(self) -> S;
    fn product<P>(self) -> P;
}
