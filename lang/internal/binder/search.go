package binder

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tenon-refactor/tenon/lang/internal/parallel"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// sites yields the occurrences under root that a query selects. For a query by
// name, that includes the longer names which hold it as a word.
func (a *Analysis) sites(root syntax.Node, query provider.Query) iter.Seq[Site] {
	return func(yield func(Site) bool) {
		selected := func(site Site) bool {
			return !query.Span.IsZero() && !query.Span.Overlaps(site.Span) || yield(site)
		}
		switch {
		case !root.Exists():
		case query.Name == "":
			a.everySite(root, query.Span, selected)
		default:
			for _, hit := range root.File().Find(query.Name) {
				if !selected(a.siteAt(root, hit, query.Name)) {
					return
				}
			}
		}
	}
}

func (a *Analysis) siteAt(root syntax.Node, hit provider.Span, word string) Site {
	node := a.nameAround(root.At(hit.Start))
	if name := a.rules.NameOf(node); name != "" && node.Span().Contains(hit) {
		return Site{Node: node, Span: node.Span(), Name: name, IsName: true}
	}
	return Site{Node: node, Span: hit, Name: word}
}

// nameAround returns the identifier that a grammar wraps around a word which is a keyword elsewhere, or else the leaf.
func (a *Analysis) nameAround(leaf syntax.Node) syntax.Node {
	if leaf.IsNamed() {
		return leaf
	}
	if parent := leaf.Parent(); parent.Span() == leaf.Span() && a.rules.NameOf(leaf) == "" && a.rules.NameOf(parent) != "" {
		return parent
	}
	return leaf
}

// everySite visits the names, and the words of all other leaves but keywords.
func (a *Analysis) everySite(root syntax.Node, within provider.Span, visit func(Site) bool) {
	wanted := func(n syntax.Node) bool { return within.IsZero() || within.Overlaps(n.Span()) }
	for node := range root.Walk(wanted) {
		if !node.IsLeaf() || !wanted(node) {
			continue
		}
		node = a.nameAround(node)
		if name := a.rules.NameOf(node); name != "" {
			if !visit(Site{Node: node, Span: node.Span(), Name: name, IsName: true}) {
				return
			}
		} else if node.IsNamed() {
			for start, end := range wordsOf(node.Text()) {
				span := provider.Span{Start: node.Start() + start, End: node.Start() + end}
				if !visit(Site{Node: node, Span: span, Name: node.Text()[start:end]}) {
					return
				}
			}
		}
	}
}

// wordsOf yields the bounds of all that could be a name in a text.
func wordsOf(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start := -1
		for i, r := range text {
			switch opens := r == '_' || r == '$' || unicode.IsLetter(r); {
			case start < 0 && opens:
				start = i
			case start >= 0 && !opens && !unicode.IsNumber(r) && (r < utf8.RuneSelf || !unicode.IsMark(r)):
				if !yield(start, i) {
					return
				}
				start = -1
			}
		}
		if start >= 0 {
			yield(start, len(text))
		}
	}
}

// Holding returns the roots of the language's listed files that hold a word,
// having parsed them on all cores. It leaves out those that cannot be read.
func (t *Task) Holding(word string) []syntax.Node {
	paths, err := t.Search(t.ctx, word, t.analysis.owns)
	t.exhausted = t.exhausted || err != nil
	return t.SyntaxOfAll(paths)
}

// SyntaxOfAll is [Task.Syntax] for many paths, on all cores, leaving out those
// that cannot be read.
func (t *Task) SyntaxOfAll(paths []string) []syntax.Node {
	roots := parallel.Map(paths, func(name string) syntax.Node { return t.Fork().Syntax(name) })
	t.exhausted = t.exhausted || t.ctx.Err() != nil
	return slices.DeleteFunc(roots, func(root syntax.Node) bool { return !root.Exists() })
}

// Sites yields the occurrences of a word in the file with the given root.
func (t *Task) Sites(root syntax.Node, word string) iter.Seq[Site] {
	return func(yield func(Site) bool) {
		for site := range t.analysis.sites(root, provider.Query{Name: word}) {
			if site.Name == word && !yield(site) {
				return
			}
		}
	}
}

// EmbeddedHazards lists each occurrence of a name in the files that have one of
// the extensions: formats that hold the language's code, but have no provider.
func (t *Task) EmbeddedHazards(name string, extensions ...string) []provider.Hazard {
	paths, err := t.Search(t.ctx, name, func(p string) bool { return slices.Contains(extensions, path.Ext(p)) })
	t.exhausted = t.exhausted || err != nil
	var hazards []provider.Hazard
	for _, p := range paths {
		file, err := t.Read(p)
		if err != nil {
			hazards = append(hazards, provider.Hazard{Location: provider.Location{Path: p}, Doubt: provider.Unreadable, Reason: err.Error()})
			continue
		}
		for _, hit := range file.Find(name) {
			hazards = append(hazards, provider.Hazard{
				Location: provider.Location{Path: p, Span: hit}, Doubt: provider.EmbeddedSource,
				Reason: "code in " + path.Ext(p) + " files is not analysed",
			})
		}
	}
	return hazards
}

// MayBeScript reports whether a path has no extension, and is not named like a README.
func MayBeScript(name string) bool {
	base := path.Base(name)
	return !strings.Contains(base, ".") && base != strings.ToUpper(base) && !strings.EqualFold(base, "changelog")
}

// RunsWith reports whether a file's first line hands it to one of the interpreters.
func RunsWith(file *provider.File, interpreters ...string) bool {
	start, end, _ := file.Line(1)
	first := string(file.Bytes()[start:min(end, 200)])
	return strings.HasPrefix(first, "#!") && slices.ContainsFunc(interpreters, func(name string) bool { return strings.Contains(first, name) })
}

// IsInTemplateTag reports whether the start of a line leaves a template's expression or statement open.
func IsInTemplateTag(line string) bool {
	opened := max(strings.LastIndex(line, "{{"), strings.LastIndex(line, "{%"), strings.LastIndex(line, "${"), strings.LastIndex(line, "<%"))
	return opened > max(strings.LastIndex(line, "}"), strings.LastIndex(line, "%>"))
}
