package csharp

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// A branch is one arm of an #if.
type branch struct {
	directive, body provider.Span
	condition       string
}

// A group is the branches of one #if, and its #endif.
type group struct {
	branches []branch
	end      provider.Span
}

var directivePattern = regexp.MustCompile(`^[ \t\x{FEFF}]*(#[ \t]*(if|elif|else|endif)\b([^\r\n]*))`)

// groupsOf returns the conditional groups of a text, the inner ones first.
func groupsOf(source []byte) (groups []group) {
	var open []group
	next := 0
	for line := range bytes.Lines(source) {
		start := next
		if next += len(line); bytes.IndexByte(line, '#') < 0 {
			continue
		}
		m := directivePattern.FindSubmatchIndex(line)
		if m == nil {
			continue
		}
		span, word := provider.Span{Start: start + m[2], End: start + m[3]}, string(line[m[4]:m[5]])
		condition := strings.Join(strings.Fields(string(line[m[6]:m[7]])), "")
		if word == "if" {
			open = append(open, group{branches: []branch{{span, provider.Span{Start: span.End}, condition}}})
			continue
		}
		if len(open) == 0 {
			continue
		}
		g := &open[len(open)-1]
		last := &g.branches[len(g.branches)-1]
		if last.body.End = span.Start; word == "endif" {
			g.end = span
			groups, open = append(groups, *g), open[:len(open)-1]
		} else {
			g.branches = append(g.branches, branch{span, provider.Span{Start: span.End}, "!" + last.condition + " " + condition})
		}
	}
	return groups
}

var fileGroups provider.Fact[[]group]

func groupsIn(file *provider.File) []group {
	groups, _ := fileGroups.Of(file, func() ([]group, error) { return groupsOf(file.Bytes()), nil })
	return groups
}

// conditionsAt returns the conditions under which a node is compiled.
func conditionsAt(n syntax.Node) (conditions []string) {
	if !n.Exists() || isStandard(n) {
		return nil
	}
	for _, g := range groupsIn(n.File()) {
		for _, b := range g.branches {
			if b.body.Contains(n.Span()) {
				conditions = append(conditions, b.condition)
			}
		}
	}
	return conditions
}

// isAlwaysWith reports whether a declaration is compiled whenever a use is.
func isAlwaysWith(declaration, use syntax.Node) bool {
	return !slices.ContainsFunc(conditionsAt(declaration), func(c string) bool { return !slices.Contains(conditionsAt(use), c) })
}

var (
	inBaseList      = regexp.MustCompile(`\b(class|struct|interface|record)\s[^;{}()]*:[^;{}()]*$`)
	otherDirective  = regexp.MustCompile(`(?m)^[ \t]*(#[ \t]*(?:pragma|region|endregion|nullable|warning|error|define|undef|line|:)[^\r\n]*)`)
	commentOrString = regexp.MustCompile(`//[^\r\n]*|(?s:/\*.*?\*/)|"(?:[^"\\\r\n]|\\.)*"|'(?:[^'\\\r\n]|\\.)'`)
)

// repair blanks the directives, which the grammar knows only between declarations and
// statements. Where branches cannot stand one after another, all but the first become a
// comment, whose words [isHidden] marks as uncertain.
func repair(source []byte) []byte {
	text := slices.Clone(source)
	for _, m := range otherDirective.FindAllSubmatchIndex(source, -1) {
		blank(text[m[2]:m[3]])
	}
	for _, g := range groupsOf(source) {
		for _, b := range g.branches {
			blank(text[b.directive.Start:b.directive.End])
		}
		blank(text[g.end.Start:g.end.End])
		if len(g.branches) > 1 && !canFollowEachOther(text, g) {
			hidden := text[g.branches[1].directive.Start:g.end.End]
			blank(hidden)
			copy(hidden, "/*")
			copy(hidden[len(hidden)-2:], "*/")
		}
	}
	return text
}

func blank(text []byte) {
	for i, c := range text {
		if c != '\n' && c != '\r' {
			text[i] = ' '
		}
	}
}

// bareCode drops the comments of a text, and what its strings hold.
func bareCode(text []byte) []byte {
	return bytes.TrimSpace(commentOrString.ReplaceAllFunc(text, func(match []byte) []byte {
		if match[0] == '/' {
			return nil
		}
		return []byte(`""`)
	}))
}

// canFollowEachOther reports whether each branch is whole statements, members, attributes or list items.
func canFollowEachOther(text []byte, g group) bool {
	before := bytes.TrimSpace(text[:g.branches[0].directive.Start])
	before = bareCode(before[max(len(before)-2000, 0):])
	startsAnew := len(before) == 0 || bytes.ContainsAny(before[len(before)-1:], ";{}]:,\uFEFF\xBF")
	for _, b := range g.branches {
		code := bareCode(text[b.body.Start:b.body.End])
		if len(code) == 0 {
			continue
		}
		if code[0] == ',' && inBaseList.Match(before) && !bytes.ContainsAny(code, "{;") {
			continue
		}
		last := code[len(code)-1]
		isWhole := last == ';' || last == '}' || last == ']' && code[0] == '[' || last == ',' && bytes.HasSuffix(before, []byte(","))
		isBalanced := bytes.Count(code, []byte("{")) == bytes.Count(code, []byte("}")) && bytes.Count(code, []byte("(")) == bytes.Count(code, []byte(")"))
		continues := bytes.HasPrefix(code, []byte("else")) || bytes.ContainsAny(code[:1], ".=?:")
		if !isWhole || !isBalanced || continues || !startsAnew && code[0] != '[' || last != ',' && code[0] != '[' && bytes.HasSuffix(before, []byte(",")) {
			return false
		}
	}
	return true
}

// isHidden reports whether a node is code that [repair] turned into a comment.
func isHidden(n syntax.Node) bool { return n.Is("comment") && strings.HasPrefix(n.Text(), "#") }

// hasHiddenHeader reports whether another branch of an #if may give a type another name or other bases.
func hasHiddenHeader(d *binder.Decl) bool {
	for part := range d.Node.Walk(func(n syntax.Node) bool { return n == d.Node || n.Is("base_list") }) {
		if isHidden(part) && part.Start() > d.Ident.Start() {
			return true
		}
	}
	return false
}

// variesByBuild reports whether an #if may add or take away items of a list.
func variesByBuild(list syntax.Node) bool {
	return list.Exists() && !isStandard(list) && slices.ContainsFunc(groupsIn(list.File()), func(g group) bool {
		at := list.At(g.branches[0].directive.Start)
		for isConditional(at) || at.Exists() && !at.IsNamed() || at.Is("argument") {
			at = at.Parent()
		}
		return at == list
	})
}

// isOnDirective reports whether an offset is on a line such as #if or #region.
func isOnDirective(file *provider.File, offset int) bool {
	line := file.Bytes()[bytes.LastIndexAny(file.Bytes()[:offset], "\r\n")+1 : offset]
	return bytes.HasPrefix(bytes.TrimLeft(line, " \t\uFEFF"), []byte("#"))
}
