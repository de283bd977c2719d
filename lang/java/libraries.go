package java

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
)

var (
	springRepository = regexp.MustCompile(`^(org\.springframework\.data\..*\.)?(Jpa|Crud|ListCrud|Mongo)Repository$`)
	guavaCollection  = regexp.MustCompile(`^(com\.google\.common\.collect\.)?Immutable(List|Set|SortedSet|Collection)$`)
	guavaMap         = regexp.MustCompile(`^(com\.google\.common\.collect\.)?Immutable(Sorted|Bi)?Map$`)
)

// libraryResult returns what a well-known method of Mockito, Spring Data or Guava gives back, or nil.
func (q query) libraryResult(call syntax.Node, owner *binder.Type) *binder.Type {
	name, arguments := call.Field("name").Text(), argumentsOf(call)
	isRepository := len(owner.Args) == 2 && springRepository.MatchString(owner.Text)
	isCollection := len(owner.Args) == 1 && guavaCollection.MatchString(owner.Text)
	switch {
	case isRepository && name == "findById":
		return q.standard("java.util", "Optional", owner.Args[0])
	case isRepository && name == "findAll" && arguments == nil && !strings.HasSuffix("."+owner.Text, ".CrudRepository"):
		return q.standard("java.util", "List", owner.Args[0])
	case isRepository && (name == "save" || name == "saveAndFlush") && len(arguments) == 1:
		return q.typeOf(arguments[0])
	case isCollection && name == "stream":
		return q.standard("java.util.stream", "Stream", q.captured(owner.Args[0]))
	case isCollection && name == "get", isRepository && name == "getReferenceById",
		name == "getValue" && len(owner.Args) == 1 && strings.TrimPrefix(owner.Text, "org.mockito.") == "ArgumentCaptor":
		return q.captured(owner.Args[0])
	case name == "get" && len(owner.Args) == 2 && guavaMap.MatchString(owner.Text):
		return q.captured(owner.Args[1])
	case arguments != nil && isMockitoCall(call, owner):
		return q.mocked(name, q.typeOf(arguments[0]))
	}
	return nil
}

// isMockitoCall reports whether a call is one of those that return a mock:
//
//	verify(list).clear();  doThrow(e).when(list).clear();
func isMockitoCall(call syntax.Node, owner *binder.Type) bool {
	name, start := call.Field("name").Text(), call
	for name == "when" && start.Field("object").Is("method_invocation") {
		start = start.Field("object")
	}
	isStubbing := start != call && strings.HasPrefix(start.Field("name").Text(), "do")
	if !isStubbing && !slices.Contains([]string{"mock", "spy", "verify"}, name) {
		return false
	}
	if object := start.Field("object"); object.Exists() {
		return lastName(object).Text() == "Mockito" || strings.TrimPrefix(owner.Text, "org.mockito.") == "InOrder"
	}
	lines := xslices.Filter(importsOf(call.Root()), func(line importLine) bool { return line.static })
	if named := xslices.Filter(lines, func(line importLine) bool { return line.name.Text() == start.Field("name").Text() }); named != nil {
		lines = named
	}
	return slices.ContainsFunc(lines, func(line importLine) bool {
		return (line.star || line.name.Text() == start.Field("name").Text()) && strings.HasPrefix(dotted(wholeName(line.name)), "org.mockito.")
	})
}

func (q query) mocked(maker string, given *binder.Type) *binder.Type {
	switch {
	case (maker == "mock" || maker == "spy") && isLang(given, "Class") && len(given.Args) == 1:
		return q.captured(given.Args[0])
	case maker == "mock":
		return nil
	}
	return given
}
