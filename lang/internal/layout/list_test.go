package layout

import (
	"slices"
	"strings"
	"testing"

	"github.com/tenon-refactor/tenon/provider"
)

// rewritten applies splices that do not nest. Deletions may overlap.
func rewritten(text string, splices []provider.Splice) string {
	slices.SortStableFunc(splices, func(a, b provider.Splice) int { return (a.Start-b.Start)*1000 + a.End - b.End })
	result, at := "", 0
	for _, splice := range splices {
		result += text[at:max(at, splice.Start)]
		for _, part := range splice.Parts {
			result += part.Text + text[part.Copy.Start:part.Copy.End]
		}
		at = max(at, splice.End)
	}
	return result + text[at:]
}

// The items are the letters A to C, and x and y are new ones.
func TestRewrite(t *testing.T) {
	for _, test := range []struct{ before, order, after string }{
		{"()", "xy", "(x, y)"},
		{"(A)", "", "()"},
		{"(\n  A,\n)", "", "()"},
		{"(A, B, C)", "BC", "(B, C)"},
		{"(A, B, C)", "AC", "(A, C)"},
		{"(A, B, C)", "A", "(A)"},
		{"(A, B,)", "A", "(A,)"},
		{"{ A, B }", "B", "{ B }"},
		{"(A, B)", "xABy", "(x, A, B, y)"},
		{"(A, B, C)", "CAB", "(C, A, B)"},
		{"(A,\n B)", "B", "(B)"},
		{"(A,\n B)", "A", "(A)"},
		{"(A, B,\n C)", "AC", "(A,\n C)"},
		{"(A /* , */, B)", "A", "(A /* , */)"},
		{"(\n  A, // a, b\n  B,\n)", "B", "(\n  B,\n)"},
		{"(\r\n  A, # a\r\n  B\r\n)", "A", "(\r\n  A # a\r\n)"},
		{"(\n  A, // a\n)", "Ax", "(\n  A, // a\n  x,\n)"},
		{"(\n\tA // a\n)", "Axy", "(\n\tA, // a\n\tx,\n\ty\n)"},
		{"(\n  A,\n  B,\n)", "AxB", "(\n  A,\n  x,\n  B,\n)"},
		{"(\n  A, // a\n  B // b\n)", "BA", "(\n  B, // b\n  A // a\n)"},
		{"(\n  A, B,\n)", "ABx", "(\n  A, B, x,\n)"},
		{"(\n  A, B,\n  C,\n)", "AB", "(\n  A, B,\n)"},
	} {
		list := List{Source: Source{provider.NewFile("a", []byte(test.before))}, Inner: provider.Span{Start: 1, End: len(test.before) - 1}}
		for _, item := range "ABC" {
			if at := strings.IndexRune(test.before, item); at >= 0 {
				list.Items = append(list.Items, provider.Span{Start: at, End: at + 1})
			}
		}
		var entries []Entry
		for _, item := range test.order {
			if item >= 'x' {
				entries = append(entries, Entry{Item: New, Prefix: string(item)})
			} else {
				entries = append(entries, Entry{Item: int(item - 'A')})
			}
		}
		if got := rewritten(test.before, list.Rewrite(entries)); got != test.after {
			t.Errorf("%q as %s is %q, want %q", test.before, test.order, got, test.after)
		}
	}
}

func TestDelete(t *testing.T) {
	for before, after := range map[string]string{
		"a\n  X // why\nb\n": "a\nb\n",
		"\uFEFFX\r\nb":       "\uFEFFb",
		"a\nX":               "a\n",
		"a; X\n":             "a;\n",
		"X /* */ b\n":        "/* */ b\n",
	} {
		at := strings.Index(before, "X")
		splice := Source{provider.NewFile("a", []byte(before))}.Delete(provider.Span{Start: at, End: at + 1})
		if got := rewritten(before, []provider.Splice{splice}); got != after {
			t.Errorf("%q becomes %q, want %q", before, got, after)
		}
	}
}
