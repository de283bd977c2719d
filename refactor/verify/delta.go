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
	list := make([]string, len(statements))
	for i, s := range statements {
		arm := 0
		if s.parent >= 0 {
			for _, start := range statements[s.parent].Arms {
				if start <= s.start() {
					arm++
				}
			}
		}
		list[i] = fmt.Sprintf("%d %d %q", s.Depth, arm, s.words)
	}
	return list
}

// dropped returns the statements that go with nothing to stand for them: neither one
// of their kind in their place, nor their own text anywhere in the change.
func (v *verification) dropped(f *changedFile) (dropped []statement) {
	reappears := map[string]bool{}
	for _, other := range v.files {
		for _, s := range other.added() {
			reappears[s.text()] = true
		}
	}
	for _, h := range f.hunks {
		free := slices.Clone(h.added)
		for _, s := range h.removed {
			i := slices.IndexFunc(free, func(a statement) bool { return a.Kind == s.Kind && a.Depth == s.Depth && a.words[0] == s.words[0] })
			if i < 0 {
				i = slices.IndexFunc(free, func(a statement) bool { return a.Kind == s.Kind && a.Depth == s.Depth })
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
	testPath = regexp.MustCompile(`(^|/)(tests?|__tests__)/|(^|/)(conftest\.|test_)[^/]*$|[._](test|spec)\.\w+$`)
	docName  = regexp.MustCompile(`(?i)\.(md|markdown|rst|adoc)$|^(readme|license|licence|copying|notice|authors|changelog|changes|news)(\.txt)?$`)
	dataDir  = regexp.MustCompile(`(^|/)(testdata|fixtures?|templates?|__snapshots__)/`)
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
