package typescript

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.Lexer = (*analysis)(nil)

func (a *analysis) resolver(ctx context.Context) *resolver { return a.program.with(a.NewTask(ctx)) }

// open returns a resolver, and the root of the file that a question is about.
func (a *analysis) open(ctx context.Context, path string) (*resolver, node, error) {
	r := a.resolver(ctx)
	file, err := r.Read(path)
	if err != nil {
		return nil, node{}, err
	}
	root := r.SyntaxOf(file)
	if err = ctx.Err(); err == nil && !root.Exists() {
		err = fmt.Errorf("%s cannot be parsed", path)
	}
	return r, root, err
}

// Trivia implements [provider.Lexer].
func (a *analysis) Trivia(ctx context.Context, path string) (trivia []provider.Trivia, err error) {
	_, root, err := a.open(ctx, path)
	isWhole := func(n node) bool {
		return n.IsNamed() && n.Is("comment", "html_comment", "hash_bang_line", "string", "regex", "jsx_text")
	}
	for n := range root.Walk(func(n node) bool { return !isWhole(n) }) {
		switch {
		case isWhole(n) && (!n.Is("jsx_text") || strings.TrimSpace(n.Text()) != ""):
			trivia = append(trivia, provider.Trivia{Span: n.Span(), IsComment: n.Is("comment", "html_comment", "hash_bang_line")})
		case n.Is("template_string", "template_literal_type"):
			start := n.Start()
			for hole := range n.Children() {
				if hole.Is("template_substitution", "template_type") {
					trivia = append(trivia, provider.Trivia{Span: provider.Span{Start: start, End: hole.Start() + len("${")}})
					start = hole.End() - len("}")
				}
			}
			trivia = append(trivia, provider.Trivia{Span: provider.Span{Start: start, End: n.End()}})
		}
	}
	slices.SortFunc(trivia, func(a, b provider.Trivia) int { return a.Start - b.Start })
	for i := 1; i < len(trivia); i++ {
		trivia[i-1].End = min(trivia[i-1].End, trivia[i].Start) // a hole that is never closed
	}
	return trivia, err
}

func sourceOf(n node) layout.Source { return layout.Source{File: n.File()} }

func locate(n node, span provider.Span) provider.Location {
	return provider.Location{Path: n.Path(), Span: span}
}

func hazardAt(at provider.Location, doubt provider.Doubt, format string, args ...any) provider.Hazard {
	return provider.Hazard{Location: at, Doubt: doubt, Reason: fmt.Sprintf(format, args...)}
}

func decline(kind provider.ObjectionKind, places []node, format string, args ...any) *provider.Objection {
	objection := &provider.Objection{Kind: kind, Reason: fmt.Sprintf(format, args...)}
	for _, n := range places {
		objection.Places = append(objection.Places, n.Location())
	}
	return objection
}

// codeSpan returns a node without what the grammar adds to a statement that has no
// semicolon: the comments after it, and the semicolon that guards the next line.
//
//	const a = 1 // one
//	;[a].forEach(show)
func codeSpan(n node) provider.Span {
	span := provider.Span{Start: n.Start(), End: n.Start()}
	if n.IsLeaf() || n.Is("string", "template_string") {
		return n.Span()
	}
	var last node
	for part := range n.Parts() {
		guards := part.Is(";") && last.Exists() && sourceOf(n).StartsLine(part.Start())
		if !part.Is("comment") && !guards && part.Start() < part.End() {
			last = part
		}
	}
	if last.Exists() {
		span.End = codeSpan(last).End
	}
	return span
}

// commentsStart returns where the comments begin that stand right above an offset.
func commentsStart(root node, offset int) int {
	source := sourceOf(root)
	for {
		end := len(bytes.TrimRight(source.Bytes()[:offset], " \t\r\n"))
		comment := root.At(end - 1)
		isApart := bytes.Count(source.Bytes()[end:offset], []byte("\n")) > 1 && !strings.Contains(comment.Text(), "@param") && !strings.Contains(comment.Text(), "@return")
		if !comment.Is("comment") || isApart || !source.StartsLine(comment.Start()) || standsAlone(comment) {
			return offset
		}
		offset = comment.Start()
	}
}

// standsAlone reports whether a comment is about its file, or declares something itself.
func standsAlone(comment node) bool {
	text := comment.Text()
	says := func(phrase string) bool { return strings.Contains(text, phrase) }
	if strings.HasPrefix(text, "///") && says("<") || says("#region") || says("#endregion") || says("eslint-disable") && !says("-line") {
		return true
	}
	return slices.ContainsFunc(docTags(comment), func(tag docTag) bool { return tag.declaresType() || tag.name == "import" }) ||
		comment.Parent().Is("program") && slices.ContainsFunc([]string{
			"@license", "Copyright", "SPDX-", "@file", "@module", "@packageDocumentation", "@ts-nocheck", "@ts-check", "@flow", "@jsx",
		}, says)
}

// listOf returns the children of a node in brackets.
func listOf(brackets node) layout.List {
	list := layout.List{Source: sourceOf(brackets), Inner: provider.Span{Start: brackets.Start() + 1, End: max(brackets.End()-1, brackets.Start()+1)}}
	for item := range brackets.Children() {
		list.Items = append(list.Items, codeSpan(item))
	}
	return list
}

// deleteItems removes children from a list in brackets or of declarators, with the comments above them.
func deleteItems(holder node, items []node) (splices []provider.Splice) {
	list := listOf(holder)
	if isVariables(holder) {
		list.Inner = provider.Span{Start: list.Items[0].Start, End: list.Items[len(list.Items)-1].End}
	}
	var positions []int
	for _, item := range items {
		i := item.Position()
		list.Items[i].Start = max(commentsStart(item.Root(), item.Start()), list.Inner.Start)
		positions = append(positions, i)
	}
	return list.Without(positions...)
}

func isVariables(n node) bool { return n.Is("lexical_declaration", "variable_declaration") }

// covers reports whether one of the splices takes all of a node's code.
func covers(splices []provider.Splice, n node) bool {
	span := codeSpan(n)
	return slices.ContainsFunc(splices, func(s provider.Splice) bool { return s.Path == n.Path() && s.Contains(span) })
}

// A style is how a file writes its imports.
type style struct {
	quote, semicolon string
	// padding goes inside braces.
	padding string
}

// styleOf takes each habit from the first of the files that shows it.
func styleOf(roots ...node) style {
	s := style{`"`, ";", " "}
	for _, root := range slices.Backward(roots) {
		for _, b := range slices.Backward(bindingsOf(root)) {
			if list := b.entry.Parent(); list.Is("named_imports", "object_pattern") && !strings.Contains(list.Text(), "\n") {
				s.padding = list.Text()[1 : 1+min(list.Child(0).Start()-list.Start()-1, 1)]
			}
		}
		if at := strings.IndexAny(root.Text(), `"'`); at >= 0 && root.At(root.Start()+at).Parent().Is("string") {
			s.quote = root.Text()[at : at+1]
		}
		if all := bindingsOf(root); len(all) > 0 && all[0].source.Is("string") {
			s.quote = all[0].source.Text()[:1]
		}
		for statement := range root.Children() {
			if inTemplate(statement) {
				continue
			}
			if statement.Is("import_statement", "expression_statement") || isVariables(statement) || isVariables(statement.Field("declaration")) {
				if s.semicolon = ""; strings.HasSuffix(sourceOf(root).Text(codeSpan(statement)), ";") {
					s.semicolon = ";"
				}
				break
			}
		}
	}
	return s
}

func (s style) braces(items ...string) string {
	return "{" + s.padding + strings.Join(items, ", ") + s.padding + "}"
}
