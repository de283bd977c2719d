package python

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// open starts work on one file.
func (a *analysis) open(ctx context.Context, path string) (query, syntax.Node, error) {
	q := query{a.NewTask(ctx), a.rules}
	file, err := q.Read(path)
	if err != nil {
		return q, syntax.Node{}, err
	}
	tree, err := pythonGrammar.Parse(ctx, file)
	if err != nil {
		return q, syntax.Node{}, err
	}
	return q, tree.Root(), nil
}

func sourceOf(n syntax.Node) layout.Source { return layout.Source{File: n.File()} }

// statementOf returns the statement that a node is or lies in, with its decorators.
func statementOf(n syntax.Node) syntax.Node {
	for n.Exists() && (!n.Parent().Is("block", "module") || n.Parent().Parent().Exists() && n.Parent().Is("module")) {
		n = n.Parent()
	}
	return n
}

// topStatementOf returns the statement at the top of a file that holds a node.
func topStatementOf(n syntax.Node) syntax.Node {
	for root := n.Root(); n.Exists() && n.Parent() != root; {
		n = n.Parent()
	}
	return n
}

// statementsUnder returns the statements of a module or block at any depth, in order.
func statementsUnder(body syntax.Node) (found []syntax.Node) {
	enter := func(n syntax.Node) bool { return n == body || n.Is("block", "decorated_definition") || hasBlock(n) }
	for n := range body.Walk(enter) {
		if n.IsNamed() && !n.Is("comment", "line_continuation") && n.Parent().Is("block", "module") && n != body {
			found = append(found, n)
		}
	}
	return found
}

func hasBlock(n syntax.Node) bool {
	return n.Is("function_definition", "class_definition", "if_statement", "elif_clause", "else_clause", "for_statement", "while_statement",
		"try_statement", "except_clause", "except_group_clause", "finally_clause", "with_statement", "match_statement", "case_clause")
}

// definitionOf returns a statement without its decorators.
func definitionOf(statement syntax.Node) syntax.Node {
	if statement.Is("decorated_definition") {
		return statement.Field("definition")
	}
	return statement
}

func isDocstring(statement syntax.Node) bool {
	return statement.Is("expression_statement") && statement.Child(0).Is("string", "concatenated_string")
}

// codeEnd returns where a statement's last token ends. The grammar lets a block
// run on over the comments after it.
func codeEnd(n syntax.Node) int {
	for !n.IsLeaf() && !n.Is("string") {
		last := syntax.Node{}
		for part := range n.Parts() {
			if !part.Is("comment") && part.Start() < part.End() {
				last = part
			}
		}
		if !last.Exists() {
			break
		}
		n = last
	}
	return n.End()
}

// spanOf returns a statement's text. A compound one has the comments that are indented under it.
func spanOf(statement syntax.Node) provider.Span {
	s, span := sourceOf(statement), provider.Span{Start: statement.Start(), End: codeEnd(statement)}
	if !hasBlock(definitionOf(statement)) {
		return span
	}
	span.End = s.LineEnd(span.End)
	for at := s.NextLine(span.End); at < len(s.Bytes()); at = s.NextLine(at) {
		line := strings.TrimSpace(s.Text(provider.Span{Start: at, End: s.LineEnd(at)}))
		if strings.HasPrefix(line, "#") && len(s.Indent(at)) > len(s.Indent(span.Start)) {
			span.End = s.LineEnd(at)
		} else if line != "" {
			break
		}
	}
	return span
}

// commentsStart returns where the comments right above a statement start.
func commentsStart(statement syntax.Node) int {
	s, start := sourceOf(statement), statement.Start()
	floor := codeEnd(statement.Previous())
	for s.StartsLine(start) && s.LineStart(start) > s.LineStart(0) {
		above := s.LineStart(s.LineStart(start) - 1)
		at := above + len(s.Indent(above))
		line := s.Text(provider.Span{Start: at, End: s.LineEnd(at)})
		if at < floor || at < statement.Parent().Parent().Start() || !strings.HasPrefix(line, "#") || s.Indent(at) != s.Indent(start) || isAboutFile(line) {
			break
		}
		start = at
	}
	return start
}

// isAboutFile reports whether a comment is a shebang, an encoding, a licence or a setting for a tool.
func isAboutFile(comment string) bool {
	text := strings.ToLower(strings.TrimLeft(comment, "# "))
	return slices.ContainsFunc([]string{"!", "-*-", "coding:", "coding=", "encoding:", "vim:", "copyright", "spdx-", "licensed ", "flake8:", "ruff:", "mypy:", "pyright:"},
		func(start string) bool { return strings.HasPrefix(text, start) })
}

// fullSpanOf returns a statement with the comments above it, and the docstring that follows an assignment.
func fullSpanOf(statement syntax.Node) provider.Span {
	span := provider.Span{Start: commentsStart(statement), End: spanOf(statement).End}
	if doc := docstringAfter(statement); doc.Exists() {
		span.End = doc.End()
	}
	return span
}

func docstringAfter(statement syntax.Node) syntax.Node {
	s, next := sourceOf(statement), statement.Next()
	if statement.Child(0).Is("assignment") && isDocstring(next) && s.LineStart(next.Start()) == s.NextLine(statement.End()) {
		return next
	}
	return syntax.Node{}
}

// isTypeCheckingBlock reports whether a statement is "if TYPE_CHECKING:".
func isTypeCheckingBlock(statement syntax.Node) bool {
	return statement.Is("if_statement") && lastName(statement.Field("condition")) == "TYPE_CHECKING"
}

func isOnlyForTypes(n syntax.Node) bool {
	for outer := range n.Ancestors() {
		if outer.FieldName() == "consequence" && isTypeCheckingBlock(outer.Parent()) {
			return true
		}
	}
	return false
}

// removeStatements deletes statements of one or more files. A block that would be left empty gets a pass.
func removeStatements(statements []syntax.Node) (splices []provider.Splice) {
	gone := map[syntax.Node]bool{}
	for _, statement := range statements {
		gone[statement], gone[docstringAfter(statement)] = true, true
	}
	empties := func(block syntax.Node) bool {
		return block.Is("block") && areAll(slices.Collect(block.Children()), func(n syntax.Node) bool { return gone[n] })
	}
	for i := 0; i < len(statements); i++ {
		statement := statements[i]
		s, block, span := sourceOf(statement), statement.Parent(), fullSpanOf(statement)
		if isImport(statement) && !keepsCommentsWith(statement) {
			span.Start = statement.Start()
		}
		switch guard := block.Parent(); {
		case slices.Contains(statements[:i], statement):
		case empties(block) && isTypeCheckingBlock(guard) && !guard.Field("alternative").Exists():
			gone[guard], statements = true, append(slices.Clip(statements), guard)
		case empties(block) && statement == block.Child(0):
			splices = append(splices, provider.Replace(s.At(span.Start, s.LineEnd(fullSpanOf(block.LastChild()).End)), "pass"))
		case !empties(block):
			splices = append(splices, deleteStatement(statement, span, gone))
		}
	}
	return splices
}

// keepsCommentsWith is false where the comments above an import may head the file or a group.
func keepsCommentsWith(statement syntax.Node) bool {
	s, next := sourceOf(statement), statement.Next()
	return statement.Previous().Exists() && (!isImport(next) || s.LineStart(next.Start()) != s.NextLine(statement.End()))
}

// deleteStatement also takes the semicolon and the neighbours on its line that go too.
func deleteStatement(statement syntax.Node, span provider.Span, gone map[syntax.Node]bool) provider.Splice {
	s, first, last := sourceOf(statement), statement, statement
	joined := func(a, b syntax.Node) bool {
		return a.NextPart().Is(";") && b.Exists() && s.LineStart(a.End()) == s.LineStart(b.Start())
	}
	for joined(first.Previous(), first) && gone[first.Previous()] {
		first = first.Previous()
		span.Start = first.Start()
	}
	for joined(last, last.Next()) && gone[last.Next()] {
		last = last.Next()
		span.End = last.End()
	}
	switch {
	case joined(last, last.Next()):
		return provider.Replace(s.At(first.Start(), last.Next().Start()), "")
	case joined(first.Previous(), first):
		return provider.Replace(s.At(first.Previous().End(), last.End()), "")
	case last.NextPart().Is(";"):
		span.End = last.NextPart().End()
	}
	return s.Delete(span)
}

// Problems adds, for a whole file, the errors that Python finds and the grammar lets pass.
func (a *analysis) Problems(ctx context.Context, request provider.Query) ([]provider.Problem, error) {
	problems, err := a.Analysis.Problems(ctx, request)
	if err != nil || request.Name != "" {
		return problems, err
	}
	_, root, err := a.open(ctx, request.Path)
	for _, statement := range statementsUnder(root) {
		if message := faultOf(statement); message != "" {
			problems = append(problems, provider.Problem{Span: statement.Span(), Message: message})
		}
	}
	return problems, err
}

func faultOf(statement syntax.Node) string {
	s, definition, block := sourceOf(statement), definitionOf(statement), statement.Parent()
	margin := s.Indent(block.Child(0).Start())
	if block.Is("module") {
		margin = ""
	}
	isEmpty := func(n syntax.Node) bool {
		return hasBlock(n) && !n.ChildOfKind("block").Child(0).Exists()
	}
	switch {
	case s.StartsLine(statement.Start()) && s.Indent(statement.Start()) != margin:
		return "a statement is not indented like its block"
	case isEmpty(definition), hasBlock(definition) && slices.ContainsFunc(slices.Collect(definition.Children()), isEmpty):
		return "a block is empty, or is not indented"
	case statement.Is("return_statement") && !isFunction(enclosingScope(statement)):
		return "return is outside a function"
	case statement.Is("exec_statement"), statement.Is("print_statement") && !statement.ChildOfKind("chevron").Exists():
		return "this statement is from Python 2"
	case statement.Is("future_import_statement") && statement.Previous().Exists() && !isDocstring(statement.Previous()) && !statement.Previous().Is("future_import_statement"):
		return "an import from __future__ must come first"
	case definition.Is("function_definition"):
		return orderFault(formalsOf(definition))
	}
	return ""
}
