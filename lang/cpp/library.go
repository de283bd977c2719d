package cpp

import (
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
)

var (
	standardScalars = pp.Set(`size_t ssize_t ptrdiff_t intptr_t uintptr_t intmax_t uintmax_t off_t time_t nullptr_t streamsize
		int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t`)

	// libraryMacros cannot name anything where the usual headers are included.
	libraryMacros = pp.Set(`NULL EOF errno assert stdin stdout stderr offsetof va_start va_end va_arg va_copy BUFSIZ EXIT_SUCCESS EXIT_FAILURE
		INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN SIZE_MAX CHAR_BIT RAND_MAX SEEK_SET SEEK_CUR SEEK_END NAN INFINITY bool true false
		__FILE__ __LINE__ __func__ __VA_ARGS__ __cplusplus`)

	// replaceable are the functions that a program may define in place of the library's.
	replaceable = pp.Set("malloc calloc realloc free memcpy memmove memset memcmp")

	// libraryNames are common global names of C and POSIX, and the functions of std that code calls unqualified.
	libraryNames = pp.Set(`abort abs accept access acos alloca asin atan atan2 atexit atof atoi atol bcopy bind bsearch bzero calloc ceil chdir chmod
		clock close connect cos div dup exit exp fabs fclose fdopen feof ferror fflush fgetc fgets fileno floor fmod fopen fork fprintf fputc fputs
		fread free fscanf fseek fstat ftell fwrite getc getchar getcwd getenv getline getopt getpid gettimeofday gmtime hypot index isalnum isalpha
		isdigit isinf islower isnan isspace isupper kill labs link listen localtime log log10 log2 longjmp lseek malloc memchr memcmp memcpy memmove
		memset mkdir mktime mmap open pause perror pipe poll pow printf putc putchar puts qsort raise rand random read realloc recv remove rename
		rewind rmdir round scanf select send setjmp signal sin sleep snprintf socket sprintf sqrt srand sscanf stat strcasecmp strcat strchr strcmp
		strcpy strdup strerror strftime strlcat strlcpy strlen strncasecmp strncat strncmp strncpy strndup strnlen strrchr strstr strtod strtok strtol
		strtoul sync system tan time tolower toupper trunc unlink usleep vfprintf vprintf vsnprintf vsprintf wait write y0 y1 j0 j1
		FILE DIR tm timeval timespec dirent sockaddr va_list
		accumulate advance begin clamp copy count count_if distance end equal fill find find_if for_each max min move next prev reverse size sort
		stoi swap to_string transform`)

	libraryResults = map[string]string{"strlen": "size_t", "strcmp": "int", "strncmp": "int", "memcmp": "int", "atoi": "int", "atof": "double", "strtod": "double", "rand": "int"}

	// standardMembers are names that a class of std may have, beside those that are described.
	standardMembers = pp.Set(`append assign at back begin capacity clear compare contains copy count data emplace empty end erase find front get insert
		length merge pop push release remove replace reserve reset resize reverse size sort splice str substr swap top unique value`)
)

// libraryHeaders gives the header of each common type of the standard libraries.
var libraryHeaders = sync.OnceValue(func() map[string]string {
	headers := map[string]string{}
	for header, names := range map[string]string{
		"memory": "unique_ptr shared_ptr weak_ptr", "functional": "function", "utility": "pair", "optional": "nullopt", "map": "multimap", "set": "multiset",
		"string": "wstring", "cstddef": "size_t ptrdiff_t byte", "cstdint": sizedIntegers,
		"stddef.h": "size_t ptrdiff_t", "stdint.h": sizedIntegers, "stdio.h": "FILE", "stdbool.h": "bool",
	} {
		for name := range strings.FieldsSeq(names) {
			if !strings.HasSuffix(header, ".h") {
				name = "std::" + name
			}
			headers[name] = header
		}
	}
	for name := range strings.FieldsSeq(`any array atomic bitset chrono deque filesystem initializer_list istream list map mutex optional ostream
		queue set span stack string string_view thread tuple unordered_map unordered_set variant vector`) {
		headers["std::"+name] = name
	}
	return headers
})

const sizedIntegers = "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t"

func headerOf(name string, isC bool) string {
	if name == "bool" && !isC {
		return ""
	}
	return libraryHeaders()[name]
}

func isLibraryName(name string) bool {
	return libraryNames[name] || libraryMacros[name] || standardScalars[name]
}

// A protocol is a set of names that the language or a library looks for, where the repository has one of some words.
type protocol struct {
	names            map[string]bool
	signs, user      string
	isMember, isType bool
}

var protocols = []protocol{
	{pp.Set("iterator_category value_type difference_type pointer reference iterator const_iterator size_type element_type is_transparent result_type promise_type rebind"), "", "the standard library", true, true},
	{pp.Set("push_back push_front insert"), "back_inserter front_inserter inserter", "an insert iterator", true, false},
	{pp.Set("lock unlock try_lock lock_shared unlock_shared"), "lock_guard unique_lock scoped_lock shared_lock", "a standard lock", true, false},
	{pp.Set("allocate deallocate construct destroy"), "value_type", "a standard container", true, false},
	{pp.Set("get"), "tuple_size", "a structured binding", true, false},
	{pp.Set("get"), "tuple_size", "a structured binding", false, false},
	{pp.Set("min max"), "result_type", "a random distribution", true, false},
	{pp.Set(`await_ready await_suspend await_resume await_transform get_return_object initial_suspend final_suspend
		return_void return_value yield_value unhandled_exception`), "co_await co_return co_yield", "a coroutine", true, false},
	{pp.Set("swap make_error_code make_error_condition hash_value to_json from_json PrintTo AbslHashValue"), "", "a library, by argument-dependent lookup,", false, false},
}
