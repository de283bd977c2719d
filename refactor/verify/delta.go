package verify

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/tenon-refactor/tenon/provider"
)

// A statement is a provider's, with its text.
type statement struct {
	provider.Statement
	words []string
	// index is its position in its file, and parent that of the statement around it, or -1.
	index, parent int
}

func (s statement) start() int { return s.Tokens[0].Start }

func (s statement) hasToken(start int) bool {
	return slices.ContainsFunc(s.Tokens, func(t provider.Span) bool { return t.Start == start })
}

func (s statement) text() string { return strings.Join(s.words, " ") }

// A delta is how a file's code changes, whatever its layout and its comments do.
type delta struct {
	// measurable is false for a file whose statements are not known.
	measurable    bool
	before, after []statement
	hunks         []hunk
}

// A hunk is statements that go, and those that come in their place.
type hunk struct{ removed, added []statement }

func (d delta) added() (all []statement) {
	for _, h := range d.hunks {
		all = append(all, h.added...)
	}
	return all
}

func (d delta) removed() (all []statement) {
	for _, h := range d.hunks {
		all = append(all, h.removed...)
	}
	return all
}

func (s *state) statements(ctx context.Context, name string) (statements []statement, ok bool) {
	tester, ok := s.analysis(name).(provider.Tester)
	file, err := s.Read(name)
	if !ok || err != nil {
		return nil, name == ""
	}
	found, err := tester.Statements(ctx, name)
	var open []int
	for _, st := range found {
		if len(st.Tokens) == 0 {
			continue
		}
		for len(open) > 0 && statements[open[len(open)-1]].Depth >= st.Depth {
			open = open[:len(open)-1]
		}
		next := statement{Statement: st, index: len(statements), parent: -1}
		if len(open) > 0 {
			next.parent = open[len(open)-1]
		}
		for _, token := range st.Tokens {
			next.words = append(next.words, strings.ReplaceAll(string(file.Bytes()[token.Start:token.End]), "\r\n", "\n"))
		}
		open, statements = append(open, next.index), append(statements, next)
	}
	return statements, err == nil
}

func (v *verification) compare(ctx context.Context, f *changedFile) (d delta) {
	var knewBefore, knowsAfter bool
	d.before, knewBefore = v.before.statements(ctx, f.from)
	d.after, knowsAfter = v.after.statements(ctx, f.to)
	if d.measurable = knewBefore && knowsAfter; !d.measurable {
		return delta{}
	}
	for _, diff := range lcs.DiffLines(keys(d.before), keys(d.after)) {
		d.hunks = append(d.hunks, hunk{d.before[diff.Start:diff.End], d.after[diff.ReplStart:diff.ReplEnd]})
	}
	return d
}

// keys tell statements apart by their words and their place in the one around them,
// so that one which only changes branch or indentation has changed.
func keys(statements []statement) []string {
	list, elder, parts := make([]string, len(statements)), map[int]int{}, map[int]int{}
	for i, s := range statements {
		arm := 0
		if s.parent >= 0 {
			parent := statements[s.parent]
			for _, start := range parent.Arms {
				if start <= s.start() {
					arm++
				}
			}
			// A word of the parent between two of its statements, such as finally, starts another part of it.
			if previous, ok := elder[s.parent]; ok && parent.hasWordBetween(previous, s.start()) {
				parts[s.parent]++
			}
			elder[s.parent] = s.start()
		}
		list[i] = fmt.Sprintf("%d %d %d %q", s.Depth, arm, parts[s.parent], s.words)
	}
	return list
}

func (s statement) hasWordBetween(start, end int) bool {
	i, _ := slices.BinarySearchFunc(s.Tokens, start, func(t provider.Span, start int) int { return t.Start - start })
	for ; i < len(s.Tokens) && s.Tokens[i].Start < end; i++ {
		if isWord(s.words[i]) {
			return true
		}
	}
	return false
}

// livesOnIn reports whether another statement has most of this one's words.
func (s statement) livesOnIn(other statement) bool {
	balance := 0
	for _, word := range s.words {
		if isWord(word) && slices.Contains(other.words, word) {
			balance++
		} else if isWord(word) {
			balance--
		}
	}
	return balance > 0
}

// dropped returns the statements that go with nothing to stand for them: neither one
// of their kind in their place, nor their own text anywhere in the changed code.
func (v *verification) dropped(f *changedFile) (dropped []statement) {
	reappears, goes := map[string]bool{}, map[int]bool{}
	for _, other := range v.files {
		for _, s := range other.added() {
			reappears[s.text()] = reappears[s.text()] || !s.InTest
		}
	}
	for _, h := range f.hunks {
		free := slices.Clone(h.added)
		for _, s := range h.removed {
			goes[s.index] = true
			fits := func(a statement) bool { return a.Kind == s.Kind && a.Depth == s.Depth }
			i := slices.IndexFunc(free, func(a statement) bool { return fits(a) && s.livesOnIn(a) })
			// Under another condition, it is no longer the same place.
			if i < 0 && !goes[s.parent] {
				i = slices.IndexFunc(free, fits)
			}
			if i >= 0 {
				free = slices.Delete(free, i, i+1)
			} else if !reappears[s.text()] {
				dropped = append(dropped, s)
			}
		}
	}
	return dropped
}

var (
	testPath  = regexp.MustCompile(`(^|/)(tests?|__tests__)/|(^|/)(conftest\.|test_)[^/]*$|[._](test|spec)\.\w+$`)
	docName   = regexp.MustCompile(`(?i)\.(md|markdown|rst|adoc)$|^(readme|license|licence|copying|notice|authors|changelog|changes|news)(\.txt)?$`)
	wellKnown = regexp.MustCompile(`(?i)^docs?/|(^|/)(readme|licen[sc]e|copying|notice|authors|change|news|history|contributing)[^/]*$`)
	dataDir   = regexp.MustCompile(`(^|/)(testdata|fixtures?|templates?|__snapshots__)/`)
)

func (f *changedFile) isTest() bool {
	inTest := func(s statement) bool { return s.InTest }
	return testPath.MatchString(f.name()) || slices.ContainsFunc(f.added(), inTest)
}

// isDoc reports whether a file is prose for people, and no test's data.
func (f *changedFile) isDoc() bool {
	for _, name := range []string{f.from, f.to} {
		isProse := docName.MatchString(path.Base(name)) || strings.HasPrefix(name, "docs/") && slices.Contains([]string{".txt", ".png", ".svg"}, path.Ext(name))
		if name != "" && (!isProse || testPath.MatchString(name) || dataDir.MatchString(name)) {
			return false
		}
	}
	return true
}

// isProse reports whether a file is a doc that no code names, as it would a template or a prompt.
func (v *verification) isProse(ctx context.Context, f *changedFile) bool {
	if !f.isDoc() || wellKnown.MatchString(f.name()) {
		return f.isDoc()
	}
	name := path.Base(f.name())
	naming, _ := v.after.Search(ctx, name, v.after.sources) // it fails only when cancelled
	return !slices.ContainsFunc(naming, func(source string) bool {
		statements, _ := v.after.statements(ctx, source)
		return slices.ContainsFunc(statements, func(s statement) bool { return s.Nature != provider.Inert && strings.Contains(s.text(), name) })
	})
}
