// The standard types that values of a program's own types pass through, reduced to
// what their members give. A member that is left out gives a value of unknown type.

#define RANGE(T) \
  typedef T value_type; typedef T& reference; typedef const T& const_reference; typedef size_t size_type; \
  typedef __iterator<T> iterator; typedef __iterator<const T> const_iterator; \
  typedef iterator reverse_iterator; typedef const_iterator const_reverse_iterator; \
  iterator begin(); iterator end(); iterator rbegin(); iterator rend(); iterator erase(...); \
  const_iterator begin() const; const_iterator end() const; const_iterator rbegin() const; const_iterator rend() const; \
  const_iterator cbegin() const; const_iterator cend() const; const_iterator crbegin() const; const_iterator crend() const; \
  size_t size() const; bool empty() const; void clear();

#define SEQUENCE(T) RANGE(T) \
  T& operator[](size_t); T& at(size_t); T& front(); T& back(); T* data(); \
  const T& operator[](size_t) const; const T& at(size_t) const; const T& front() const; const T& back() const; const T* data() const; \
  void push_back(const T&); void push_front(const T&); void pop_back(); void pop_front(); \
  T& emplace_back(...); T& emplace_front(...); iterator insert(...); iterator emplace(...);

#define LOOKUP(T) RANGE(T) \
  iterator find(...); iterator lower_bound(...); iterator upper_bound(...); \
  const_iterator find(...) const; const_iterator lower_bound(...) const; const_iterator upper_bound(...) const; \
  pair<iterator, iterator> equal_range(...); size_t count(...) const; bool contains(...) const;

#define INSERTS pair<iterator, bool> insert(const value_type&); pair<iterator, bool> emplace(...); pair<iterator, bool> try_emplace(...);

#define MAP(name, more) template <class K, class V> struct name { \
  typedef pair<const K, V> __entry; typedef K key_type; typedef V mapped_type; LOOKUP(__entry) more \
  V& operator[](const K&); V& at(const K&); const V& at(const K&) const; };

#define SET(name, more) template <class K> struct name { typedef const K __key; typedef K key_type; LOOKUP(__key) more };

#define POINTER(T) typedef T element_type; T* operator->() const; T& operator*() const; T* get() const; T& operator[](size_t) const;

#define TEXT(name) SEQUENCE(char) \
  name(const char*); const char* c_str() const; size_t length() const; name substr(...) const; int compare(...) const; \
  size_t find(...) const; size_t rfind(...) const; size_t find_first_of(...) const; size_t find_last_of(...) const;

#define SEARCH(name) template <class I> I name(I, ...);

namespace std {

template <class T> struct __iterator {
  T& operator*() const; T* operator->() const; T& operator[](size_t) const;
  __iterator operator+(ptrdiff_t) const; __iterator operator-(ptrdiff_t) const; __iterator base() const;
};
template <class A, class B> struct pair { typedef A first_type; typedef B second_type; A first; B second; };
template <class... T> struct tuple {};
template <class... T> struct variant {};
template <class F> struct function {};

template <class T> struct vector { SEQUENCE(T) };
template <class T> struct deque { SEQUENCE(T) };
template <class T> struct list { SEQUENCE(T) };
template <class T> struct forward_list { SEQUENCE(T) };
template <class T> struct array { SEQUENCE(T) };
template <class T> struct span { SEQUENCE(T) };
template <class T> struct initializer_list { RANGE(T) };
template <class T> struct stack { T& top(); const T& top() const; void push(const T&); size_t size() const; bool empty() const; };
template <class T> struct queue { T& front(); T& back(); void push(const T&); size_t size() const; bool empty() const; };
template <class T> struct priority_queue { const T& top() const; void push(const T&); size_t size() const; bool empty() const; };
MAP(map, INSERTS)
MAP(unordered_map, INSERTS)
MAP(multimap, )
MAP(unordered_multimap, )
SET(set, INSERTS)
SET(unordered_set, INSERTS)
SET(multiset, )
SET(unordered_multiset, )

struct string_view;
struct string {
  TEXT(string)
  string& append(...); string& assign(...); string operator+(const string&) const; operator string_view() const;
};
struct string_view { TEXT(string_view) };
string to_string(...);

template <class T> struct unique_ptr { POINTER(T) T* release(); };
template <class T> struct shared_ptr { POINTER(T) };
template <class T> struct weak_ptr { shared_ptr<T> lock() const; };
template <class T> struct enable_shared_from_this { shared_ptr<T> shared_from_this(); weak_ptr<T> weak_from_this(); };
template <class T> struct reference_wrapper { T& get() const; operator T&() const; };
template <class T> struct atomic { T load(...) const; T exchange(...); T operator->() const; operator T() const; };
template <class T> struct future { T get(); };
template <class T> struct optional {
  T* operator->(); T& operator*(); T& value(); T& emplace(...); T value_or(...) const; bool has_value() const;
  const T* operator->() const; const T& operator*() const; const T& value() const;
};

template <class T> T&& move(T&&);
template <class T> T&& forward(...);
template <class T> T&& declval();
template <class T> const T& as_const(T&);
template <class T> T* addressof(T&);
template <class T> T exchange(T&, ...);
template <class T> const T& min(const T&, const T&, ...);
template <class T> const T& max(const T&, const T&, ...);
template <class T> T& get(...);
template <class T> T* get_if(...);
template <class T> T any_cast(...);
template <class T> reference_wrapper<T> ref(T&);
template <class T> unique_ptr<T> make_unique(...);
template <class T> shared_ptr<T> make_shared(...);
template <class T> shared_ptr<T> static_pointer_cast(...);
template <class T> shared_ptr<T> dynamic_pointer_cast(...);
template <class T> shared_ptr<T> const_pointer_cast(...);
template <class T> optional<T> make_optional(T);
template <class A, class B> pair<A, B> make_pair(A, B);
SEARCH(find) SEARCH(find_if) SEARCH(find_if_not) SEARCH(lower_bound) SEARCH(upper_bound) SEARCH(min_element) SEARCH(max_element)
SEARCH(next) SEARCH(prev) SEARCH(remove_if)

struct exception { virtual const char* what() const; };
struct runtime_error : exception {};
struct logic_error : exception {};
struct invalid_argument : exception {};
struct out_of_range : exception {};
struct bad_alloc : exception {};
struct true_type { static const bool value; };
struct false_type { static const bool value; };
template <class C> struct iterator {};

struct ostream { ostream& operator<<(...); };
struct istream { istream& operator>>(...); int get(); int peek(); };
struct iostream : istream, ostream {};
struct ofstream : ostream {};
struct ifstream : istream {};
struct fstream : iostream {};
struct ostringstream : ostream { string str() const; };
struct istringstream : istream { string str() const; };
struct stringstream : iostream { string str() const; };
extern ostream cout, cerr, clog;
extern istream cin;

}

namespace testing {
struct Test { virtual void SetUp(); virtual void TearDown(); virtual void TestBody(); virtual void SetUpTestSuite(); virtual void TearDownTestSuite(); };
template <class T> struct TestWithParam : Test { const T& GetParam(); };
}
