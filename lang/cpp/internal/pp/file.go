package pp

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/provider"
)

// A File is the directives and tokens of one file.
type File struct {
	*provider.File
	Directives []*Directive
	Includes   []*Include
	Macros     []*Macro
	// Top stands for the code outside every conditional.
	Top *Branch
	// Faults are the conditionals and comments that are not closed or not opened.
	Faults []provider.Span
	// Code returns the tokens outside directives and comments.
	Code func() []Token
	// Comments returns the comments.
	Comments func() []Token
	// Views returns the choices of branches that together show all the code.
	Views func() []View

	source    string
	undefines map[string][]*Directive
	// without holds the branches that are taken only where a name is not a macro.
	without map[string][]*Branch
}

// A Directive is one line that starts with #.
type Directive struct {
	provider.Span
	Name string
	// Operands are the tokens after the name.
	Operands []Token
	Branch   *Branch
	Macro    *Macro
}

// An Include is an #include of a path.
type Include struct {
	*Directive
	Path string
	// Spelling is the path without its delimiters.
	Spelling provider.Span
	Angled   bool
	// Nested is true inside a declaration or a namespace, where the file is a fragment.
	Nested bool
}

// A Macro is one #define.
type Macro struct {
	*Directive
	File       *File
	Ident      Token
	Parameters []Token
	Body       []Token
	// TakesArguments is true for a function-like macro.
	TakesArguments, Variadic bool
	// Undone is where an #undef surely ends it.
	Undone int
}

// Forever is the [Macro.Undone] of a macro that outlives its file.
const Forever = math.MaxInt

var files provider.Fact[*File]

// Scan reads a file's directives. The result is kept with the file.
func Scan(file *provider.File) *File {
	scanned, _ := files.Of(file, func() (*File, error) { return scan(file), nil }) // scanning cannot fail
	return scanned
}

type scanner struct {
	*File
	branch *Branch
	// braces holds, for each open brace, whether it nests: that of extern "C" does not.
	braces []bool
	// previous is the latest token of code.
	previous Token
}

func scan(file *provider.File) *File {
	f := &File{File: file, source: string(file.Bytes()), undefines: map[string][]*Directive{}, without: map[string][]*Branch{}}
	f.Top = &Branch{Span: provider.Span{End: len(f.source)}}
	f.Code, f.Views = sync.OnceValue(f.code), sync.OnceValue(f.views)
	f.Comments = sync.OnceValue(func() []Token { return slices.DeleteFunc(f.Tokens(), func(t Token) bool { return t.Kind != Comment }) })
	s := &scanner{File: f, branch: f.Top}
	f.walk(s.directive, func(token Token) {
		switch {
		case token.Kind == Comment:
			if token.Text[1] == '*' && !strings.HasSuffix(token.Text[2:], "*/") {
				f.Faults = append(f.Faults, token.Span())
			}
			return
		case s.branch.index > 0:
		case token.Text == "{":
			s.braces = append(s.braces, s.previous.Kind != String)
		case token.Text == "}" && len(s.braces) > 0:
			s.braces = s.braces[:len(s.braces)-1]
		}
		s.previous = token
	})
	for open := s.branch; open != f.Top; open = open.Parent {
		f.Faults = append(f.Faults, open.Opener.Span)
	}
	return f
}

// walk visits each directive's tokens, and every other token.
func (f *File) walk(directive func([]Token), other func(Token)) {
	l := newLexer(f.source)
	for token := l.next(); token.Kind != end; {
		if token.Text != "#" || !token.StartsLine {
			other(token)
			token = l.next()
			continue
		}
		line := []Token{token}
		for token = l.next(); !token.StartsLine; token = l.next() {
			if token.Kind == Comment {
				other(token)
			} else {
				line = append(line, token)
			}
		}
		directive(line)
	}
}

func (f *File) code() []Token {
	tokens := make([]Token, 0, len(f.source)/6)
	f.walk(func([]Token) {}, func(token Token) {
		if token.Kind != Comment {
			tokens = append(tokens, token)
		}
	})
	return tokens
}

// Tokens returns every token, with comments and directives.
func (f *File) Tokens() (tokens []Token) {
	l := newLexer(f.source)
	for token := l.next(); token.Kind != end; token = l.next() {
		tokens = append(tokens, token)
	}
	return tokens
}

func (s *scanner) directive(line []Token) {
	if len(line) < 2 {
		return
	}
	d := &Directive{Span: provider.Span{Start: line[0].Start, End: line[len(line)-1].End()}, Name: line[1].Text, Operands: line[2:], Branch: s.branch}
	s.Directives = append(s.Directives, d)
	switch d.Name {
	case "if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif":
		s.conditional(d)
	case "include", "include_next", "import":
		s.include(d)
	case "define":
		s.define(d)
	case "undef":
		s.undefine(d)
	case "error":
		s.branch.fails = true
	}
}

func (s *scanner) include(d *Directive) {
	if len(d.Operands) == 0 {
		return
	}
	first := d.Operands[0]
	closer := map[byte]string{'"': `"`, '<': ">"}[first.Text[0]]
	if path, _, closed := strings.Cut(s.source[first.Start+1:d.End], closer); closer != "" && closed {
		spelling := provider.Span{Start: first.Start + 1, End: first.Start + 1 + len(path)}
		s.Includes = append(s.Includes, &Include{d, strings.ReplaceAll(path, `\`, "/"), spelling, closer == ">", slices.Contains(s.braces, true)})
	}
}

func (s *scanner) define(d *Directive) {
	if len(d.Operands) == 0 || d.Operands[0].Kind != Word {
		return
	}
	m := &Macro{Directive: d, File: s.File, Ident: d.Operands[0], Body: d.Operands[1:], Undone: Forever}
	closer := slices.IndexFunc(m.Body, func(t Token) bool { return t.Text == ")" })
	if closer > 0 && m.Body[0].Text == "(" && m.Body[0].Start == m.Ident.End() {
		for i, token := range m.Body[:closer] {
			m.Variadic = m.Variadic || token.Text == "..."
			if token.Kind == Word || token.Text == "..." && m.Body[i-1].Kind != Word {
				m.Parameters = append(m.Parameters, token)
			}
		}
		m.TakesArguments, m.Body = true, m.Body[closer+1:]
	}
	d.Macro, s.Macros = m, append(s.Macros, m)
	if b := s.branch; b.Parent == s.Top && b.Opener == s.Directives[len(s.Directives)-2] && b.Excludes(m.Ident.Text) && !m.TakesArguments {
		b.guard = len(m.Body) == 0 || strings.Contains(strings.ToUpper(m.Ident.Text)+"_", "_H_")
	}
}

func (s *scanner) undefine(d *Directive) {
	if len(d.Operands) == 0 {
		return
	}
	name := d.Operands[0].Text
	s.undefines[name] = append(s.undefines[name], d)
	for _, m := range s.Macros {
		if m.Ident.Text == name && m.Undone == Forever && s.branch.Contains(m.Span) {
			m.Undone = d.Start
		}
	}
}

// ClearedAt returns the last place before an offset at which a name is sure not to be a macro, or -1.
func (f *File) ClearedAt(name string, at int) int {
	cleared := -1
	for _, d := range f.undefines[name] {
		if d.Start < at && at <= d.Branch.End {
			cleared = d.Start
		}
	}
	for _, b := range f.without[name] {
		if b.Start <= at && at < b.End {
			cleared = max(cleared, b.Start)
		}
	}
	return cleared
}

// Controls reports whether a directive of the file defines, undefines or tests a name.
func (f *File) Controls(name string) bool {
	return f.undefines[name] != nil || f.without[name] != nil || slices.ContainsFunc(f.Macros, func(m *Macro) bool { return m.Ident.Text == name })
}

// Tests reports whether a conditional of the file spells a name.
func (f *File) Tests(name string) bool {
	return slices.ContainsFunc(f.Directives, func(d *Directive) bool {
		return strings.Contains(d.Name, "if") && slices.ContainsFunc(d.Operands, func(t Token) bool { return t.Text == name })
	})
}

// DirectiveAt returns the directive around an offset, or nil.
func (f *File) DirectiveAt(offset int) *Directive {
	i, _ := slices.BinarySearchFunc(f.Directives, offset+1, func(d *Directive, at int) int { return d.End - at })
	if i < len(f.Directives) && f.Directives[i].Start <= offset {
		return f.Directives[i]
	}
	return nil
}

// CodeIn returns the tokens of [File.Code] that start in a span.
func (f *File) CodeIn(span provider.Span) []Token {
	byStart := func(t Token, at int) int { return t.Start - at }
	from, _ := slices.BinarySearchFunc(f.Code(), span.Start, byStart)
	to, _ := slices.BinarySearchFunc(f.Code(), span.End, byStart)
	return f.Code()[from:max(from, to)]
}

// Parameter returns the position of the parameter that a word of the body stands for, or -1.
func (m *Macro) Parameter(word string) int {
	return slices.IndexFunc(m.Parameters, func(p Token) bool { return p.Text == word || p.Text == "..." && word == "__VA_ARGS__" })
}

// MayForm reports whether the macro's ## operators could make a name.
func (m *Macro) MayForm(name string) bool {
	for i := 0; i+2 < len(m.Body); i++ {
		if m.Body[i+1].Text != "##" {
			continue
		}
		holds := func(test func(string, string) bool) bool {
			return m.Parameter(m.Body[i].Text) >= 0 || test(name, m.Body[i].Text)
		}
		fits := holds(strings.HasPrefix)
		for ; i+2 < len(m.Body) && m.Body[i+1].Text == "##"; i += 2 {
			fits = fits && holds(strings.Contains)
		}
		fits = fits && holds(strings.HasSuffix)
		if fits {
			return true
		}
	}
	return false
}

// IsGuard reports whether the macro is that of an include guard.
func (m *Macro) IsGuard() bool { return m.Branch.IsGuard() && m.Branch.Excludes(m.Ident.Text) }

// BodyStart returns where the body begins.
func (m *Macro) BodyStart() int {
	if len(m.Body) == 0 {
		return m.End
	}
	return m.Body[0].Start
}
