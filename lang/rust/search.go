package rust

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/rust/internal/macro"
	"github.com/tenon-refactor/tenon/provider"
)

type searchMemos struct {
	declarations binder.Memo[searchKey, []*decl]
	sources      binder.Memo[string, []string]
	quoting      binder.Memo[string, []*provider.File]
}

// A filter judges a place where a word stands by the text around it, with the
// adjoining spaces trimmed. It spares the parse of most files that hold the word.
type filter func(before, after string) bool

// A search finds the declarations of a name, of one sort, wherever they are.
type search struct {
	keywords []string
	wanted   func(*decl) bool
}

type searchKey struct {
	search *search
	name   string
	// within is the folder of a dependency, stdDir, or "" for the repository.
	within string
}

var (
	macroSearch  = &search{[]string{"macro_rules!"}, func(d *decl) bool { return d.Node.Is("macro_definition") }}
	memberSearch = &search{[]string{"fn", "const", "type"}, isAssociated}
)

func (s *search) fits(before, _ string) bool {
	before = strings.TrimRight(strings.TrimSuffix(before, "r#"), " \t\r\n")
	return slices.ContainsFunc(s.keywords, func(keyword string) bool { return strings.HasSuffix(before, keyword) })
}

func textOf(file *provider.File) string {
	return unsafe.String(unsafe.SliceData(file.Bytes()), len(file.Bytes()))
}

func around(text string, start, end int) (before, after string) {
	return strings.TrimRight(text[:start], " \t\r\n"), strings.TrimLeft(text[end:], " \t\r\n")
}

func holds(file *provider.File, word string, fits filter) bool {
	return slices.ContainsFunc(file.Find(word), func(s provider.Span) bool { return fits(around(textOf(file), s.Start, s.End)) })
}

// pathsHolding returns the repository's files that hold a word.
func (r resolver) pathsHolding(word string) []string {
	paths, _ := r.Search(r.Context(), word, r.Owns) // it fails only when the context ends, and the question with it
	return paths
}

func (r resolver) pathsWhere(word string, fits filter) []string {
	return slices.DeleteFunc(slices.Clone(r.pathsHolding(word)), func(name string) bool {
		file := r.read(name)
		return file == nil || !holds(file, word, fits)
	})
}

func (r resolver) filesWhere(word string, fits filter) []node {
	return r.SyntaxOfAll(r.pathsWhere(word, fits))
}

// filesQuoting returns the files that have a keyword, path or include, before a
// string that may name the target file.
func (r resolver) filesQuoting(keyword, target string) (roots []node) {
	files := r.quoting.Get(r.Task, keyword, nil, func() (files []*provider.File) {
		for _, name := range r.pathsWhere(keyword, func(_, after string) bool {
			return (strings.HasPrefix(after, "=") || strings.HasPrefix(after, "!")) &&
				strings.HasPrefix(strings.TrimLeft(after, "=!( \t\r\n"), `"`)
		}) {
			files = append(files, r.read(name))
		}
		return files
	})
	for _, file := range files {
		if strings.Contains(textOf(file), path.Base(target)+`"`) {
			roots = append(roots, r.SyntaxOf(file))
		}
	}
	return roots
}

// regionOf names the body of code that a node is in, as in a [searchKey].
func (r resolver) regionOf(n node) string {
	switch name := host(n).Path(); {
	case name == "" || r.Listed(name):
		return ""
	case strings.HasPrefix(name, stdDir):
		return stdDir
	default:
		return path.Dir(r.project.PackageOf(name).Library())
	}
}

// sourcesIn returns the files of a region that may hold a word.
func (r resolver) sourcesIn(region, word string) []string {
	switch region {
	case "":
		return r.pathsHolding(word)
	case stdDir:
		return stdPaths()
	}
	return r.sources.Get(r.Task, region, nil, func() (paths []string) {
		for _, entry := range r.ReadDir(region) {
			if name := path.Join(region, entry); r.Owns(name) {
				paths = append(paths, name)
			} else if r.IsDir(name) {
				paths = append(paths, r.sourcesIn(name, word)...)
			}
		}
		return paths
	})
}

// hitsIn returns the tokens of a region that spell a word and fit the filter, or
// that the repository gives to a macro which may write items.
func (r resolver) hitsIn(region, word string, fits filter) (tokens []node) {
	for _, name := range r.sourcesIn(region, word) {
		file := r.read(name)
		if file == nil {
			continue
		}
		for _, hit := range file.Find(word) {
			before, after := around(textOf(file), hit.Start, hit.End)
			fit := fits(before, after)
			if !fit && (region != "" || strings.HasSuffix(before, ".") || !inItemMacro(file, hit.End)) {
				continue
			}
			token := r.SyntaxOf(file).At(hit.End - 1)
			// The calls of a dependency's macros are not searched for, so their bodies give nothing.
			holder := tokenHolder(token)
			if nameOf(token) == word && (fit || holder.Exists()) && (region == "" || !holder.Is("macro_rule")) {
				tokens = append(tokens, token)
			}
		}
	}
	return tokens
}

// declarationsNamed runs a search in the region that near is in.
func (r resolver) declarationsNamed(name string, near node, s *search) []*decl {
	return r.declarationsIn(r.regionOf(near), name, s)
}

func (r resolver) declarationsIn(region, name string, s *search) []*decl {
	return r.declarations.Get(r.Task, searchKey{s, name, region}, nil, func() (found []*decl) {
		for _, token := range r.hitsIn(region, name, s.fits) {
			if s == macroSearch && (token.NextPart().Kind() == "!" || tokenHolder(token).Is("macro_rule")) {
				continue
			}
			for _, d := range r.declaredBy(token) {
				if s.wanted(d) && !isSketched(d.Node) {
					found = append(found, d)
				}
			}
		}
		return found
	})
}

var (
	macroSpans provider.Fact[[]provider.Span]
	// statementCall finds a macro call that starts a line or follows a brace or a semicolon.
	statementCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[{};\]])\s*(?:[\w$]*::)*(\w+)$`) })
)

// inItemMacro reports, without a parse, whether an offset may be in the
// arguments of a macro call that declares something.
func inItemMacro(file *provider.File, offset int) bool {
	spans, _ := macroSpans.Of(file, func() ([]provider.Span, error) { return itemMacroSpans(textOf(file)), nil })
	return slices.ContainsFunc(spans, func(s provider.Span) bool { return s.Start < offset && offset <= s.End })
}

func itemMacroSpans(text string) (spans []provider.Span) {
	for at := 0; ; {
		i := strings.IndexByte(text[at:], '!')
		if i < 0 {
			return spans
		}
		bang := at + i
		at = bang + 1
		rest := strings.TrimLeft(text[at:], " \t\r\n")
		if bang == 0 || !isWordByte(text[bang-1]) || rest == "" || !strings.ContainsAny(rest[:1], "([{") {
			continue
		}
		line := text[strings.LastIndexByte(text[:bang], '\n')+1 : bang]
		name := line[strings.LastIndexFunc(line, func(c rune) bool { return c < 0x80 && !isWordByte(byte(c)) })+1:]
		if !isExpressionMacro(name) && statementCall().MatchString(strings.TrimPrefix(line[max(0, len(line)-maxCallPrefix):], "\uFEFF")) {
			start := len(text) - len(rest)
			at = start + macro.GroupLength(rest)
			spans = append(spans, provider.Span{Start: start, End: at})
		}
	}
}

// maxCallPrefix is how much of a line is looked at before a macro's exclamation mark.
const maxCallPrefix = 200

// isExpressionMacro knows the commonest macros that declare nothing.
func isExpressionMacro(name string) bool {
	switch name {
	case "assert", "assert_eq", "assert_ne", "debug_assert", "debug_assert_eq", "debug_assert_ne", "write", "writeln",
		"print", "println", "eprint", "eprintln", "format", "panic", "unreachable", "vec", "matches", "try":
		return true
	}
	return false
}
