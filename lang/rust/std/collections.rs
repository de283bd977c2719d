mod vec {
    use super::Vec;
    type IntoIter<T> = Iter<T>;
    type Drain<T> = Iter<T>;
}

#[derive(Clone)]
struct Vec<T>;
impl<T> Deref for Vec<T> { type Target = [T]; }
impl<T> AsRef<[T]> for Vec<T> {}
impl<T> AsMut<[T]> for Vec<T> {}
impl<T> IntoIterator for Vec<T> { type Item = T; type IntoIter = Iter<T>; }
impl<T> IntoIterator for &Vec<T> { type Item = &T; type IntoIter = Iter<&T>; }
impl<T> IntoIterator for &mut Vec<T> { type Item = &mut T; type IntoIter = Iter<&mut T>; }
impl<T> FromIterator<T> for Vec<T> {}
impl<T> Vec<T> {
    fn new() -> Self;
    fn with_capacity(capacity: usize) -> Self;
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn push(&mut self, value: T);
    fn pop(&mut self) -> Option<T>;
    fn insert(&mut self, at: usize, value: T);
    fn resize(&mut self, length: usize, value: T);
    fn remove(&mut self, at: usize) -> T;
    fn swap_remove(&mut self, at: usize) -> T;
    fn append(&mut self, other: &mut Self);
    fn extend_from_slice(&mut self, other: &[T]);
    fn split_off(&mut self, at: usize) -> Self;
    fn drain<R>(&mut self, range: R) -> Iter<T>;
    fn as_slice(&self) -> &[T];
    fn as_mut_slice(&mut self) -> &mut [T];
    fn into_boxed_slice(self) -> Box<[T]>;
    fn retain(&mut self, f: impl Fn(&T) -> bool);
    fn retain_mut(&mut self, f: impl Fn(&mut T) -> bool);
    fn dedup_by(&mut self, f: impl Fn(&mut T, &mut T) -> bool);
    fn dedup_by_key<K>(&mut self, f: impl Fn(&mut T) -> K);
}

#[derive(Clone)]
struct VecDeque<T>;
type LinkedList<T> = VecDeque<T>;
impl<T> Index<usize> for VecDeque<T> { type Output = T; }
impl<T> IntoIterator for VecDeque<T> { type Item = T; type IntoIter = Iter<T>; }
impl<T> IntoIterator for &VecDeque<T> { type Item = &T; type IntoIter = Iter<&T>; }
impl<T> IntoIterator for &mut VecDeque<T> { type Item = &mut T; type IntoIter = Iter<&mut T>; }
impl<T> FromIterator<T> for VecDeque<T> {}
impl<T> VecDeque<T> {
    fn new() -> Self;
    fn with_capacity(capacity: usize) -> Self;
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn push_back(&mut self, value: T);
    fn push_front(&mut self, value: T);
    fn pop_back(&mut self) -> Option<T>;
    fn pop_front(&mut self) -> Option<T>;
    fn back(&self) -> Option<&T>;
    fn front(&self) -> Option<&T>;
    fn back_mut(&mut self) -> Option<&mut T>;
    fn front_mut(&mut self) -> Option<&mut T>;
    fn iter(&self) -> Iter<&T>;
    fn iter_mut(&mut self) -> Iter<&mut T>;
    fn get(&self, at: usize) -> Option<&T>;
    fn get_mut(&mut self, at: usize) -> Option<&mut T>;
    fn remove(&mut self, at: usize) -> Option<T>;
    fn drain<R>(&mut self, range: R) -> Iter<T>;
    fn retain(&mut self, f: impl Fn(&T) -> bool);
}

#[derive(Clone)]
struct BinaryHeap<T>;
impl<T> IntoIterator for BinaryHeap<T> { type Item = T; type IntoIter = Iter<T>; }
impl<T> IntoIterator for &BinaryHeap<T> { type Item = &T; type IntoIter = Iter<&T>; }
impl<T> FromIterator<T> for BinaryHeap<T> {}
impl<T> BinaryHeap<T> {
    fn new() -> Self;
    fn with_capacity(capacity: usize) -> Self;
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn push(&mut self, value: T);
    fn pop(&mut self) -> Option<T>;
    fn peek(&self) -> Option<&T>;
    fn iter(&self) -> Iter<&T>;
    fn into_vec(self) -> Vec<T>;
    fn into_sorted_vec(self) -> Vec<T>;
}

// The hashed and the ordered collections differ in nothing that a type shows.
#[derive(Clone)]
struct HashSet<T>;
type BTreeSet<T> = HashSet<T>;
impl<T> IntoIterator for HashSet<T> { type Item = T; type IntoIter = Iter<T>; }
impl<T> IntoIterator for &HashSet<T> { type Item = &T; type IntoIter = Iter<&T>; }
impl<T> FromIterator<T> for HashSet<T> {}
impl<T> HashSet<T> {
    fn new() -> Self;
    fn with_capacity(capacity: usize) -> Self;
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn insert(&mut self, value: T) -> bool;
    fn get<Q>(&self, value: &Q) -> Option<&T>;
    fn take<Q>(&mut self, value: &Q) -> Option<T>;
    fn iter(&self) -> Iter<&T>;
    fn drain(&mut self) -> Iter<T>;
    fn range<R>(&self, range: R) -> Iter<&T>;
    fn retain(&mut self, f: impl Fn(&T) -> bool);
    fn first(&self) -> Option<&T>;
    fn last(&self) -> Option<&T>;
    fn pop_first(&mut self) -> Option<T>;
    fn pop_last(&mut self) -> Option<T>;
    fn union(&self, other: &Self) -> Iter<&T>;
    fn intersection(&self, other: &Self) -> Iter<&T>;
    fn difference(&self, other: &Self) -> Iter<&T>;
    fn symmetric_difference(&self, other: &Self) -> Iter<&T>;
}

#[derive(Clone)]
struct HashMap<K, V>;
type BTreeMap<K, V> = HashMap<K, V>;
impl<K, V, Q> Index<Q> for HashMap<K, V> { type Output = V; }
impl<K, V> IntoIterator for HashMap<K, V> { type Item = (K, V); type IntoIter = Iter<(K, V)>; }
impl<K, V> IntoIterator for &HashMap<K, V> { type Item = (&K, &V); type IntoIter = Iter<(&K, &V)>; }
impl<K, V> IntoIterator for &mut HashMap<K, V> { type Item = (&K, &mut V); type IntoIter = Iter<(&K, &mut V)>; }
impl<K, V> FromIterator<(K, V)> for HashMap<K, V> {}
impl<K, V> HashMap<K, V> {
    fn new() -> Self;
    fn with_capacity(capacity: usize) -> Self;
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn insert(&mut self, key: K, value: V) -> Option<V>;
    fn entry(&mut self, key: K) -> hash_map::Entry<K, V>;
    fn get<Q>(&self, key: &Q) -> Option<&V>;
    fn get_mut<Q>(&mut self, key: &Q) -> Option<&mut V>;
    fn get_key_value<Q>(&self, key: &Q) -> Option<(&K, &V)>;
    fn remove<Q>(&mut self, key: &Q) -> Option<V>;
    fn remove_entry<Q>(&mut self, key: &Q) -> Option<(K, V)>;
    fn iter(&self) -> Iter<(&K, &V)>;
    fn iter_mut(&mut self) -> Iter<(&K, &mut V)>;
    fn keys(&self) -> Iter<&K>;
    fn values(&self) -> Iter<&V>;
    fn values_mut(&mut self) -> Iter<&mut V>;
    fn into_keys(self) -> Iter<K>;
    fn into_values(self) -> Iter<V>;
    fn drain(&mut self) -> Iter<(K, V)>;
    fn range<R>(&self, range: R) -> Iter<(&K, &V)>;
    fn retain(&mut self, f: impl Fn(&K, &mut V) -> bool);
    fn first_key_value(&self) -> Option<(&K, &V)>;
    fn last_key_value(&self) -> Option<(&K, &V)>;
    fn pop_first(&mut self) -> Option<(K, V)>;
    fn pop_last(&mut self) -> Option<(K, V)>;
}

use self::{hash_map as btree_map, hash_set as btree_set};

mod hash_set {
    use super::{BTreeSet, HashSet};
    type Iter<T> = crate::iter::Iter<&T>;
    type IntoIter<T> = crate::iter::Iter<T>;
}

mod vec_deque {
    use super::{hash_set::{IntoIter, Iter}, VecDeque};
}

mod hash_map {
    use super::{BTreeMap, HashMap};
    type Iter<K, V> = crate::iter::Iter<(&K, &V)>;
    type IterMut<K, V> = crate::iter::Iter<(&K, &mut V)>;
    type IntoIter<K, V> = crate::iter::Iter<(K, V)>;
    type Keys<K, V> = crate::iter::Iter<&K>;
    type Values<K, V> = crate::iter::Iter<&V>;
    enum Entry<K, V> { Occupied(OccupiedEntry<K, V>), Vacant(VacantEntry<K, V>) }
    impl<K, V> Entry<K, V> {
        fn or_insert(self, value: V) -> &mut V;
        fn or_insert_with(self, f: impl Fn() -> V) -> &mut V;
        fn or_default(self) -> &mut V;
        fn and_modify(self, f: impl Fn(&mut V)) -> Self;
        fn key(&self) -> &K;
    }
    struct OccupiedEntry<K, V>;
    impl<K, V> OccupiedEntry<K, V> {
        fn key(&self) -> &K;
        fn get(&self) -> &V;
        fn get_mut(&mut self) -> &mut V;
        fn into_mut(self) -> &mut V;
        fn insert(&mut self, value: V) -> V;
        fn remove(self) -> V;
    }
    struct VacantEntry<K, V>;
    impl<K, V> VacantEntry<K, V> { fn key(&self) -> &K; fn insert(self, value: V) -> &mut V; }
}
