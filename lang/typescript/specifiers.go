package typescript

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// A link is text by which a file names another.
type link struct {
	// Span has no quotes.
	provider.Span
	text string
	kind linkKind
	// at is the statement, the call or the comment that it is in.
	at node
}

type linkKind uint8

const (
	// moduleLink is resolved as an import is.
	moduleLink linkKind = iota
	// mockLink is one too, but loads nothing: jest.mock("m").
	mockLink
	// pathLink is a plain path from the file's folder: new URL("a.png", import.meta.url).
	pathLink
	// computedLink has in text only its fixed start: import(`./pages/${name}`).
	computedLink
)

var (
	linkLists   syntax.Note[[]link]
	commentLink = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^///\s*<reference\s+(path|types)\s*=\s*|\bimport\(\s*|@import\s[^@"']*\bfrom\s*)["']([^"'\n]+)["']`)
	})
)

func linksOf(root node) []link {
	return linkLists.Of(root, func() (links []link) {
		for n := range root.Walk(nil) {
			switch n.Kind() {
			case "import_statement", "export_statement", "import_require_clause":
				links = append(links, quotedLink(n.Field("source"), moduleLink, statementOf(n))...)
			case "module":
				links = append(links, quotedLink(n.Field("name"), mockLink, n)...)
			case "call_expression", "new_expression":
				links = append(links, callLinks(n)...)
			case "comment":
				links = append(links, commentLinks(n)...)
			case "identifier", "type_identifier":
				if specifier, _, repaired := importedSpecifier(n); repaired {
					start := n.Start() + strings.IndexAny(n.Text(), `"'`) + 1
					links = append(links, link{provider.Span{Start: start, End: start + len(specifier)}, specifier, moduleLink, n})
				}
			}
		}
		return links
	})
}

func quotedLink(literal node, kind linkKind, at node) []link {
	text, quoted := stringValue(literal)
	if !quoted {
		return nil
	}
	return []link{{provider.Span{Start: literal.Start() + 1, End: literal.End() - 1}, text, kind, at}}
}

func commentLinks(comment node) (links []link) {
	text := comment.Text()
	if !strings.HasPrefix(text, "///") && (!isDoc(comment) || !strings.Contains(text, "import")) {
		return nil
	}
	for _, m := range commentLink().FindAllStringSubmatchIndex(text, -1) {
		l := link{provider.Span{Start: comment.Start() + m[4], End: comment.Start() + m[5]}, text[m[4]:m[5]], moduleLink, comment}
		if m[2] >= 0 && text[m[2]:m[3]] == "path" {
			l.kind = pathLink
		}
		if tag := docTagAt(comment, l.Start); m[2] >= 0 || tag.name == "import" || tag.typeSpan.Contains(l.Span) {
			links = append(links, l)
		}
	}
	return links
}

func callLinks(call node) []link {
	function, list := callee(call), call.Field("arguments")
	first, kind := list.Child(0), moduleLink
	switch name := function.Text(); {
	case !first.Exists() || !list.Is("arguments"):
		return nil
	case name == "import", name == "require", name == "require.resolve", name == "import.meta.resolve":
	case name == "URL" && list.Child(1).Text() == "import.meta.url":
		kind = pathLink
	case name == "import.meta.glob", name == "require.context":
		return []link{computed(cmp.Or(first.ChildOfKind("string"), first), call)}
	case isOwnFolder(first) && (calleeName(call) == "join" || calleeName(call) == "resolve"):
		return joinedLink(call)
	case isMockCall(function):
		if kind = mockLink; isCall(first) {
			return nil // vi.mock(import("m"))
		}
	default:
		return nil
	}
	if links := quotedLink(first, kind, call); links != nil {
		return links
	}
	if isCall(first) && callLinks(first) != nil {
		return nil // require(path.join(__dirname, "a"))
	}
	return []link{computed(first, call)}
}

func isMockCall(function node) bool {
	if library := function.Field("object").Text(); library != "jest" && library != "vi" && library != "mock" {
		return false
	}
	return slices.Contains([]string{
		"mock", "doMock", "unmock", "doUnmock", "dontMock", "setMock", "module", "unstable_mockModule", "createMockFromModule",
		"requireActual", "requireMock", "importActual", "importMock",
	}, function.Field("property").Text())
}

// isOwnFolder reports whether an expression is the folder of its file.
func isOwnFolder(n node) bool { return n.Text() == "__dirname" || n.Text() == "import.meta.dirname" }

// joinedLink reads path.join(__dirname, "..", "data.json") as one path.
func joinedLink(call node) []link {
	args := arguments(call)[1:]
	if len(args) == 0 {
		return nil
	}
	l := link{Span: provider.Span{Start: args[0].Start() + 1, End: args[len(args)-1].End() - 1}, kind: pathLink, at: call}
	for _, arg := range args {
		text, quoted := stringValue(arg)
		if !quoted || arg.Text()[0] != args[0].Text()[0] {
			return []link{{arg.Span(), "./" + strings.TrimPrefix(path.Join(l.text)+"/", "/"), computedLink, call}}
		}
		if l.text != "" {
			l.text += "/"
		}
		l.text += strings.TrimPrefix(text, "/")
	}
	return []link{l}
}

// computed returns the link of an expression, with as much as is fixed of its start.
func computed(value, call node) link {
	l := link{Span: value.Span(), kind: computedLink, at: call}
	if scope := declaringScope(value, value.Text(), valueSpace); value.Is("identifier") && scope.Exists() {
		value = scopes.Of(scope).Named(value.Text(), valueSpace)[0].Node.Field("value")
	}
	for value = uncast(value); value.Is("binary_expression") && !isOwnFolder(value.Field("left")); {
		value = value.Field("left")
	}
	if value.Is("binary_expression") {
		l.text, value = ".", value.Field("right")
	}
	if value.Is("string", "template_string") {
		text := strings.Replace(value.Text()[1:], "${__dirname}", ".", 1)
		if end := strings.IndexAny(text, "$*{\"'`"); end >= 0 {
			l.text += text[:end]
		}
	}
	return l
}

// targetsOf returns the files that a link names.
func (r *resolver) targetsOf(from string, l link) []string {
	switch name := path.Join(path.Dir(from), l.text); {
	case l.kind == moduleLink || l.kind == mockLink:
		return r.modules.Locate(from, l.text)
	case l.kind == computedLink:
		return nil
	case r.IsFile(name):
		return []string{name}
	}
	return r.modules.Locate(from, "./"+l.text)
}

// leadsTo reports whether a specifier at a node names a file.
func (r *resolver) leadsTo(at node, specifier, name string) bool {
	return slices.Contains(r.modules.Locate(at.Path(), specifier), name)
}

// maxWords is the most words to search for, past which reading every file is quicker.
const maxWords = 30

// mayLinkTo returns the matching files that may name one of the given ones.
func (r *resolver) mayLinkTo(match func(string) bool, names ...string) (paths []string) {
	var words, folders []string
	for _, name := range names {
		stem := stemOf(name)
		if words = append(words, stem); stem == "index" || r.modules.IsEntryPoint(name) {
			words, folders = append(words, path.Base(path.Dir(path.Join(r.Root(), name)))), append(folders, path.Dir(name))
		}
		words = append(words, r.modules.Nicknames(name)...)
	}
	if words = slices.Compact(slices.Sorted(slices.Values(words))); len(words) > maxWords {
		return r.Files(match)
	}
	for _, word := range words {
		found, _ := r.Search(r.Context(), word, match) // a cancelled question is thrown away
		paths = append(paths, found...)
	}
	if folders != nil {
		for _, dots := range []string{`."`, `.'`, `./"`, `./'`} {
			found, _ := r.Search(r.Context(), dots, match)
			paths = append(paths, found...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

func stemOf(name string) string {
	stem, _, _ := strings.Cut(strings.TrimLeft(path.Base(name), "."), ".")
	return stem
}

// loadersOf returns the links to a file, from any other.
func (r *resolver) loadersOf(name string) (links []link) {
	for _, root := range r.SyntaxOfAll(r.mayLinkTo(r.Owns, name)) {
		for _, l := range linksOf(root) {
			if slices.Contains(r.targetsOf(root.Path(), l), name) && r.Listed(root.Path()) {
				links = append(links, l)
			}
		}
	}
	return links
}
