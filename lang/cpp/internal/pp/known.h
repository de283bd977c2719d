// Macros of compilers and common libraries, reduced to what they do with names.
#define __extension__
#define __restrict
#define __restrict__
#define __inline inline
#define __inline__ inline
#define __forceinline inline
#define __const const
#define __thread
#define __cdecl
#define __stdcall
#define __fastcall
#define _Pragma(text)
#define __pragma(text)
#define typeof(value) __unknown
#define __typeof(value) __unknown
#define __typeof__(value) __unknown
#define __BEGIN_DECLS
#define __END_DECLS
#define G_BEGIN_DECLS
#define G_END_DECLS
#define WINAPI
#define CALLBACK
#define va_arg(list, type) (*(type *)(list))
#define offsetof(type, member) ((size_t)&((type *)0)->member)
#define __builtin_offsetof(type, member) ((size_t)&((type *)0)->member)
#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))
#define PyObject_HEAD PyObject ob_base;

#define Q_OBJECT
#define Q_GADGET
#define Q_SLOTS
#define Q_SIGNALS public
#define Q_EMIT
#define Q_INVOKABLE

#define TEST(suite, name) void suite##_##name##_Test()
#define TEST_F(fixture, name) struct fixture##_##name##_Test : fixture { void TestBody(); }; void fixture##_##name##_Test::TestBody()
#define TEST_P(fixture, name) TEST_F(fixture, name)
#define EXPECT_THROW(statement, type) try { statement; } catch (type &) {} __unknown
#define ASSERT_THROW(statement, type) EXPECT_THROW(statement, type)
#define EXPECT_NO_THROW(statement) { statement; } __unknown
#define ASSERT_NO_THROW(statement) { statement; } __unknown
#define MOCK_METHOD(type, name, parameters, ...) virtual type name parameters; int gmock_##name
#define TEST_CASE(...) void test_##case(int = sizeof(__VA_ARGS__))
#define SCENARIO(...) TEST_CASE(__VA_ARGS__)
#define SECTION(...) if (__VA_ARGS__)
#define SUBCASE(...) if (__VA_ARGS__)
#define BOOST_AUTO_TEST_CASE(name) void name##_test()
#define BOOST_FOREACH(variable, range) for (variable : range)
#define Q_FOREACH(variable, range) for (variable : range)
