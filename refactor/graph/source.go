package graph

import (
	"bytes"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/tenon-refactor/tenon/provider"
)

// maxDescription bounds the part of a doc comment that is kept, and searched.
const maxDescription = 600

// A source is a file's text, from which come the details that only describe a declaration.
type source struct {
	*provider.File
	trivia []provider.Trivia
}

func (s source) text(span provider.Span) string { return string(s.Bytes()[span.Start:span.End]) }

// triviaFrom returns the position of the first comment or string that starts at or after an offset.
func (s source) triviaFrom(offset int) int {
	return sort.Search(len(s.trivia), func(i int) bool { return s.trivia[i].Start >= offset })
}

func (s source) startsLine(offset int) bool {
	before := bytes.TrimRight(s.Bytes()[:offset], " \t")
	return len(before) == 0 || before[len(before)-1] == '\n' || string(before) == "\uFEFF"
}

var (
	labelsByKind = map[provider.Kind]string{
		provider.Function: labelFunction, provider.Method: labelMethod, provider.Struct: "Class", provider.Trait: "Interface",
		provider.Enum: "Enum", provider.Variant: labelProperty, provider.TypeAlias: "TypeAlias", provider.Constant: "Const",
		provider.Variable: "Variable", provider.Field: labelProperty, provider.Module: "Module", provider.Macro: "Macro",
	}
	// labelsByKeyword tells apart what providers give one kind, by a word beside the name.
	labelsByKeyword = map[provider.Kind]map[string]string{
		provider.Struct:    {"struct": "Struct", "record": "Record", "union": "Union", "type": "Struct"},
		provider.Trait:     {"trait": "Trait"},
		provider.Module:    {"namespace": "Namespace"},
		provider.Variable:  {"static": "Static"},
		provider.Constant:  {"static": "Static"},
		provider.TypeAlias: {"typedef": "Typedef", "delegate": "Delegate"},
	}
)

func (s source) labelOf(symbol provider.Symbol) string {
	switch label, known := labelsByKind[symbol.Kind]; {
	case symbol.Constructs:
		return labelConstructor
	case symbol.HoldsFunction && symbol.Kind == provider.Field:
		return labelMethod
	case symbol.HoldsFunction:
		return labelFunction
	case !known:
		return "CodeElement"
	case labelsByKeyword[symbol.Kind] != nil:
		start := bytes.LastIndexByte(s.Bytes()[max(symbol.ID.Offset-80, 0):symbol.ID.Offset], '\n') + 1 + max(symbol.ID.Offset-80, 0)
		end := min(symbol.ID.Offset+len(symbol.Name)+len(" struct "), len(s.Bytes()))
		line, _, _ := strings.Cut(s.text(provider.Span{Start: start, End: end}), "\n")
		for word := range strings.FieldsFuncSeq(line, isNotWord) {
			if exact := labelsByKeyword[symbol.Kind][word]; exact != "" && word != symbol.Name {
				return exact
			}
		}
		return label
	default:
		return label
	}
}

func isNotWord(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// commentsBefore returns where the comments start that stand right above an offset.
func (s source) commentsBefore(start int) int {
	for _, t := range slices.Backward(s.trivia[:s.triviaFrom(start)]) {
		between := s.Bytes()[min(t.End, start):start]
		if !t.IsComment || len(bytes.TrimSpace(between)) > 0 || !s.startsLine(t.Start) || bytes.Count(s.Bytes()[min(t.End-1, start):start], []byte("\n")) > 1 {
			break
		}
		start = t.Start
	}
	return start
}

// description returns the comments above a declaration, or else a string that opens its body.
func (s source) description(p part) string {
	span := provider.Span{Start: p.comments, End: p.extent.Start}
	for _, t := range s.trivia[s.triviaFrom(p.name):] {
		if span.Start < span.End || t.End > p.extent.End {
			break
		}
		if !t.IsComment && s.startsLine(t.Start) {
			if bytes.HasSuffix(bytes.TrimRight(s.Bytes()[:t.Start], " \t\r\n"), []byte(":")) {
				span = t.Span
			}
			break
		}
	}
	span.End = min(span.End, span.Start+2*maxDescription)
	var words []string
	for line := range strings.Lines(s.text(span)) {
		words = append(words, strings.Fields(strings.Trim(line, " \t\r\n/*#!\"'"))...)
	}
	text := strings.Join(words, " ")
	return strings.ToValidUTF8(text[:min(len(text), maxDescription)], "")
}

// countParameters counts those between the first parentheses after a name, without a receiver.
func (s source) countParameters(p part) int {
	var list []byte
	trivia, depth := s.trivia[s.triviaFrom(p.name):], 0
	for i := p.name; i < p.extent.End; i++ {
		c := s.Bytes()[i]
		switch {
		case len(trivia) > 0 && trivia[0].Start <= i:
			i, trivia = max(i, trivia[0].End-1), trivia[1:]
		case c == '(' || depth > 0 && (c == '[' || c == '{' || c == '<' && s.Bytes()[i-1] != ' ' && s.Bytes()[i-1] != '<'):
			depth++
		case depth > 0 && (c == ')' || c == ']' || c == '}' || c == '>' && depth > 1 && !strings.ContainsRune("-= ", rune(s.Bytes()[i-1]))):
			if depth--; depth == 0 {
				return countListed(string(list))
			}
		case depth == 1:
			list = append(list, c)
		}
	}
	return 0
}

func countListed(list string) (count int) {
	for i, parameter := range strings.Split(list, ",") {
		name, _, _ := strings.Cut(parameter, ":")
		words := strings.FieldsFunc(name, isNotWord)
		if len(words) > 0 && (i > 0 || !slices.Contains([]string{"self", "cls", "this", "void"}, words[len(words)-1])) {
			count++
		}
	}
	return count
}
