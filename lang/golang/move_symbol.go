package golang

import (
	"context"
	"go/ast"
	"go/token"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/golang/internal/platform"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.SymbolMover = (*analysis)(nil)

func (a *analysis) MoveSymbols(ctx context.Context, query provider.MoveSymbolsQuery) (*provider.Patch, error) {
	var names []*name
	for _, symbol := range query.Symbols {
		n := a.declaration(symbol.ID)
		if !n.standsAlone() || n.extent != n.node {
			return objection(provider.WrongTarget, "only a declaration at the top of a file can move"), ctx.Err()
		}
		names = append(names, n)
	}
	r, from := a.newRelocation(), names[0].src
	to := r.destination(from, query.To)
	for _, n := range names {
		r.take(n, to)
	}
	if r.checkBuilds(from, to, query.To); r.Objection == nil {
		r.adapt(ctx)
		r.checkBlankImports(from, to)
	}
	if r.Objection != nil {
		return &r.Patch, ctx.Err()
	}
	parts := r.lift(to)
	r.checkInitOrder(func(c *chunk) turn {
		if i := slices.Index(r.moved, c); i >= 0 {
			return turn{query.To, math.MaxInt32 - len(r.moved) + i}
		}
		return c.turn()
	})
	r.writeImports()
	if to.src != nil {
		r.splice(to.src.text().Append(1, parts...))
	} else {
		r.splice(provider.Splice{Location: provider.Location{Path: query.To}, Parts: append([]provider.Part{{Text: r.heading(from, to, query.To)}}, parts...)})
	}
	if err := r.objectToFaults(nil); err != nil {
		return nil, err
	}
	return &r.Patch, ctx.Err()
}

func (r *relocation) destination(from *source, name string) *landing {
	isTest := strings.HasSuffix(name, "_test.go")
	if file, err := r.snapshot.Read(name); err == nil {
		src := r.parse(headerOf(file))
		if src.errors != nil {
			r.object(provider.Blocked, nil, "%s has a syntax error", name)
		}
		return &landing{r.receiverFor(src), isTest}
	}
	dir := path.Dir(name)
	to := home{dir, r.packageFor(from.header, dir, r.folder(dir), false)}
	if !isTest {
		to.pkg = strings.TrimSuffix(to.pkg, "_test")
	}
	r.receivers[name] = &receiver{home: to}
	return &landing{r.receivers[name], isTest}
}

// packageFor returns the package that code from a file joins in a folder, given the
// files that are there. A package that moves whole keeps a name that is not its folder's.
func (r *relocation) packageFor(from *header, dir string, residents []*header, isWhole bool) string {
	stem, isExternal := strings.CutSuffix(from.pkg, "_test")
	residents = xslices.Filter(residents, func(h *header) bool { return !h.isScript && h.pkg != "" })
	switch natural := r.naturalName(dir); {
	case dir == from.dir || from.isScript:
		return from.pkg
	case len(residents) > 0:
		stem = strings.TrimSuffix(residents[0].pkg, "_test")
	case natural == "" || isWhole && (stem == "main" || stem != r.naturalName(from.dir)):
	default:
		stem = natural
	}
	if isExternal {
		return stem + "_test"
	}
	return stem
}

// naturalName returns the name that a folder suggests for its package, or "".
func (r *relocation) naturalName(dir string) string {
	importPath := r.after.ImportPath(dir)
	if importPath == "" {
		importPath = dir
	}
	word := strings.ReplaceAll(strings.TrimPrefix(path.Base(importPath), "go-"), "-", "")
	if len(word) > 1 && word[0] == 'v' && strings.Trim(word[1:], "0123456789") == "" {
		word = conventionalName(importPath)
	}
	if !token.IsIdentifier(word) || word == "main" {
		return ""
	}
	return word
}

// take adds a declaration to those that move, with what must stay beside it: the
// constants that count with it, and a type's methods.
func (r *relocation) take(n *name, to *landing) {
	chunks := []*chunk{n.chunk}
	if n.keyword == token.CONST && slices.ContainsFunc(n.group.Specs, countsPosition) {
		chunks = n.groupMates()
	}
	for _, method := range r.methodsOf(n) {
		if method.src == n.src || to.home != n.src.home() && platform.Equivalent(method.src.rule, n.src.rule) && method.src.isTest == n.src.isTest {
			chunks = append(chunks, method.chunk)
		}
	}
	for _, c := range chunks {
		r.move(c, to)
	}
	if n.Name == "main" && prescribed(n) != "" && (to.home != n.src.home() || to.isTest) || prescribed(n) != "" && n.src.holds("//export "+n.Name) {
		r.object(provider.Blocked, n, "%s", prescribed(n))
	}
	if directives := n.directives(); strings.Contains(directives, "//go:embed") && to.dir != n.src.dir {
		r.object(provider.Blocked, n, "%s embeds files of its own folder", n.Name)
	} else if strings.Contains(directives, "//go:embed") && !contains(n.node, func(*ast.SelectorExpr) bool { return true }) {
		r.importBlank(to, "embed")
	} else if strings.Contains(directives, "//go:linkname") {
		r.importBlank(to, "unsafe")
	}
}

func (r *relocation) importBlank(to *landing, importPath string) {
	has := func(spec importSpec) bool { return spec.path == importPath }
	if !slices.ContainsFunc(to.added, has) && (to.src == nil || !slices.ContainsFunc(to.src.specs, has)) {
		to.added = append(to.added, importSpec{alias: "_", path: importPath})
	}
}

// checkBlankImports lists the imports for side effects, such as a database driver,
// that code leaves behind with its package. Nothing shows which code needs them.
func (r *relocation) checkBlankImports(from *source, to *landing) {
	runs := func(c *chunk) bool { return c.keyword != token.CONST && c.keyword != token.TYPE }
	if to.dir == from.dir || !slices.ContainsFunc(r.moved, runs) {
		return
	}
	for _, spec := range from.specs {
		imports := func(h *header) bool {
			return !h.isScript && (!h.isTest || to.isTest) && slices.ContainsFunc(h.specs, func(other importSpec) bool { return other.path == spec.path })
		}
		if spec.alias == "_" && spec.path != "embed" && spec.path != "unsafe" && !slices.ContainsFunc(r.folder(to.dir), imports) {
			r.hazard(provider.Location{Path: from.path, Span: spec.literal}, provider.Unproven, "the code that moves may need what importing "+spec.path+" does, and its new package does not import it")
		}
	}
}

// checkBuilds objects if the destination is not compiled in the same builds as the source.
func (r *relocation) checkBuilds(from *source, to *landing, name string) {
	byName := platform.OfName(path.Base(name))
	switch {
	case isHidden(path.Base(name)):
		r.object(provider.Conflicting, nil, "Go ignores a file called %s", path.Base(name))
	case from.isScript || to.src != nil && to.src.isScript:
		r.object(provider.Conflicting, nil, "a file that the build ignores is a program of its own")
	case to.src != nil && !platform.Equivalent(to.src.rule, from.rule),
		to.src == nil && !platform.Equivalent(platform.And(byName, from.rule), from.rule):
		r.object(provider.Conflicting, nil, "%s and %s have different build constraints", from.path, name)
	}
}

// heading returns the start of a new file, with the licence that the old one begins with.
func (r *relocation) heading(from *source, to *landing, name string) (text string) {
	if opening, _, parted := strings.Cut(strings.ReplaceAll(from.text().Text(provider.Span{Start: from.text().LineStart(0), End: from.offset(from.syntax.Package)}), "\r", ""), "\n\n"); parted &&
		containsAny(opening, []string{"Copyright", "SPDX"}) && !strings.Contains(opening, "go:build") && strings.Count(opening, "/*") == strings.Count(opening, "*/") {
		text = opening + "\n\n"
	}
	if from.rule != nil && !platform.Equivalent(from.rule, platform.OfName(path.Base(name))) {
		text += "//go:build " + from.rule.String() + "\n\n"
	}
	if text += "package " + to.pkg + "\n\n"; to.added != nil {
		text += r.importDeclaration(to.receiver) + "\n\n"
	}
	return text
}

// lift cuts the chunks out of their files, and returns their text for the new one.
func (r *relocation) lift(to *landing) (parts []provider.Part) {
	lifted := map[ast.Node]bool{}
	first := r.moved[0].src
	slices.SortStableFunc(r.moved, func(x, y *chunk) int {
		if x.src == first && y.src == first {
			return x.span.Start - y.span.Start
		}
		return boolRank(y.src == first) - boolRank(x.src == first)
	})
	for _, c := range r.moved {
		node := c.node
		if c.group != nil && !slices.ContainsFunc(c.groupMates(), func(other *chunk) bool { return r.landings[other] != to }) {
			node = c.group
		}
		if lifted[node] {
			continue
		}
		if lifted[node] = true; parts != nil {
			parts = append(parts, provider.Part{Text: "\n"})
		}
		text, span := c.src.text(), c.src.commented(node)
		if text.EndsLine(span.End) {
			span.End = text.LineEnd(span.End)
		}
		if _, isSpec := node.(ast.Spec); isSpec {
			parts = append(parts, r.ungroup(c, span)...)
		} else {
			parts = append(parts, provider.Part{Copy: text.At(span.Start, span.End)})
		}
		parts = append(parts, provider.Part{Text: "\n"})
		r.remove(c.src, span)
	}
	return parts
}

func boolRank(b bool) int {
	if b {
		return 1
	}
	return 0
}

// ungroup returns one entry of a group as a declaration of its own, one level less indented.
func (r *relocation) ungroup(c *chunk, span provider.Span) (parts []provider.Part) {
	text := c.src.text()
	indent := text.Indent(c.span.Start)
	for at := text.NextLine(c.span.Start); at < span.End; at = text.NextLine(at) {
		if _, inString := stringAt(c, provider.Span{Start: at, End: at}); !inString && strings.HasPrefix(text.Indent(at), indent) {
			r.replace(text.At(at, at+len(indent)), "")
		}
	}
	for line := range strings.Lines(text.Text(provider.Span{Start: span.Start, End: c.span.Start})) {
		parts = append(parts, provider.Part{Text: strings.TrimPrefix(line, indent)})
	}
	return append(parts, provider.Part{Text: c.keyword.String() + " "}, provider.Part{Copy: text.At(c.span.Start, span.End)})
}
