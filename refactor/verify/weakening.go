package verify

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

var (
	disarming = regexp.MustCompile(`\b(?i:x?skip\w*|xfail|xit|xtest|xdescribe|only|todo|ignore|should_panic|expectedFailure|exit|autouse|pytestmark|__test__|TestMain|cfg|build)\b`)
	checking  = regexp.MustCompile(`^(self \. )?(assert|expect|require)`)
	// replacing marks what, outside a new test, can stand in for the code under test.
	replacing = regexp.MustCompile(`(?i)\b(mock|patch|spyOn|stub|setattr|(before|after)(Each|All)?|setUp\w*|init)\b`)
	// testHead matches the statement that opens a single test, and captures its name.
	testHead = regexp.MustCompile(`^(?:async )?(?:def|func) ([Tt]est\w*)|^# \[ (?:\w+ :: )?test\b.*? fn (\w+)|^(?:test|it) \( ["'](.*?)["'] ,`)
	// tableHead matches the start of a statement that lists a test's cases.
	tableHead = regexp.MustCompile(`(?i)^(var |let |const )?\w*(tests|cases) |^@ pytest \. mark \. parametrize |^(test|it|describe) \. each |^for .* range (\[ \]|map \[ string \]) struct `)
)

// weakening returns the ways in which a file's tests may check less than they did.
// New tests and new assertions cannot, nor can names that follow a rename.
func (v *verification) weakening(f *changedFile) (reasons []string) {
	isNew := map[int]bool{}
	for _, h := range f.hunks {
		added := slices.Clone(h.added)
		for _, s := range h.removed {
			if i := slices.IndexFunc(added, func(a statement) bool { return v.isRenamed(s, a) || gainsRows(s, a) }); i >= 0 {
				added = slices.Delete(added, i, i+1)
			} else if s.InTest && s.Nature != provider.Importing && s.Nature != provider.Inert {
				reasons = append(reasons, fmt.Sprintf("line %d is changed or removed", v.before.line(f.from, s.start())))
			}
		}
		for _, s := range added {
			if isNew[s.index] = true; !s.InTest {
				continue
			}
			if why := disarms(f, s, isNew); why != "" {
				reasons = append(reasons, fmt.Sprintf("the new line %d %s", v.after.line(f.to, s.start()), why))
			}
		}
	}
	if f.from != "" && f.to != "" && f.from != f.to && slices.ContainsFunc(f.before, func(s statement) bool { return s.InTest }) {
		reasons = append(reasons, "the file moves, so that its tests may no longer be found")
	}
	return reasons
}

func (v *verification) isRenamed(was, now statement) bool {
	return was.Depth == now.Depth && slices.EqualFunc(was.words, now.words, func(a, b string) bool { return a == b || v.lost[a] && v.gained[b] })
}

// gainsRows reports whether a table of cases has more rows in one place, and is otherwise as it was.
func gainsRows(was, now statement) bool {
	extra := len(now.words) - len(was.words)
	if extra <= 0 || was.Depth != now.Depth || !tableHead.MatchString(was.text()) {
		return false
	}
	var open []string
	for at := 1; at < len(was.words) && was.words[at-1] == now.words[at-1]; at++ {
		open = nest(open, was.words[at-1])
		isInTable := slices.Equal(open, []string{"{"}) || slices.Equal(open, []string{"["}) || slices.Equal(open, []string{"(", "["})
		if !isInTable || !slices.Equal(was.words[at:], now.words[at+extra:]) {
			continue
		}
		rows := now.words[at : at+extra]
		isWhole := rows[extra-1] == "," && slices.Contains([]string{",", "[", "{"}, was.words[at-1]) ||
			rows[0] == "," && slices.Contains([]string{"]", "}"}, was.words[at])
		// Rows that began or ended inside another would have changed the words around them.
		if isWhole && isBalanced(rows) && !disarming.MatchString(statement{words: rows}.code()) {
			return true
		}
	}
	return false
}

// nest returns the brackets that are open after one more word.
func nest(open []string, word string) []string {
	switch word {
	case "(", "[", "{":
		return append(open, word)
	case ")", "]", "}":
		return open[:max(len(open)-1, 0)]
	}
	return open
}

func isBalanced(words []string) bool {
	open := []string{""}
	for _, word := range words {
		if open = nest(open, word); len(open) == 0 {
			return false
		}
	}
	return len(open) == 1
}

// rebound finds the names in a file's older tests that now mean something else, as
// they do when an import is swapped or a stand-in is declared.
func (v *verification) rebound(ctx context.Context, f *changedFile) (reasons []string) {
	words := map[string]bool{}
	for _, s := range slices.Concat(f.added(), f.removed()) {
		for _, word := range s.words {
			words[word] = words[word] || s.InTest && isWord(word) && !v.takesAway(word)
		}
	}
	for _, word := range slices.Sorted(maps.Keys(words)) {
		if !words[word] {
			continue
		}
		oldSpellings, old := v.before.references(ctx, f.from, word)
		spellings, now := v.after.references(ctx, f.to, word)
		for i, was := range old {
			j := slices.Index(spellings, oldSpellings[i])
			if j < 0 || was.Binding != provider.Bound || len(was.Symbols) == 0 || was.Symbols[0].Path == f.from {
				continue
			}
			if !slices.ContainsFunc(now[j].Symbols, func(id provider.SymbolID) bool { return id.Path == was.Symbols[0].Path }) {
				reasons = append(reasons, fmt.Sprintf("%s in line %d no longer means what it did", word, v.after.line(f.to, now[j].Start)))
				break
			}
		}
	}
	return reasons
}

// code returns a statement's text without its strings.
func (s statement) code() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(s.words), func(word string) bool { return strings.ContainsAny(word, `"'`+"`") }), " ")
}

// endsTest reports whether a new statement comes after all the older ones of a test.
func endsTest(f *changedFile, s statement) bool {
	if s.parent < 0 || !testHead.MatchString(f.after[s.parent].text()) || slices.Contains(f.after[s.parent].words, "TestMain") {
		return false
	}
	added := f.added()
	for _, later := range f.after[s.index:] {
		if later.Depth < s.Depth {
			break
		} else if !slices.ContainsFunc(added, func(a statement) bool { return a.index == later.index }) {
			return false
		}
	}
	return true
}

// disarms says how a new statement may stop older checks from working, if it may.
func disarms(f *changedFile, s statement, isNew map[int]bool) string {
	inNewCode := s.parent >= 0 && isNew[s.parent]
	opensBlock := s.index+1 < len(f.after) && f.after[s.index+1].parent == s.index
	code := s.code()
	switch {
	case s.Nature == provider.Inert, s.Nature == provider.Importing && !strings.Contains(code, "//go:"):
		return ""
	case inNewCode:
		return ""
	case strings.HasPrefix(path.Base(f.to), "conftest."):
		return "is in a file that configures every test"
	case f.from == "":
		if strings.Contains(code, "TestMain") {
			return "decides how its package's tests end"
		}
		return ""
	case disarming.MatchString(strings.ReplaceAll(code, "cfg ( test )", "")):
		return "may skip or excuse a test"
	case checking.MatchString(code), s.Nature == provider.Declarative && !opensBlock, endsTest(f, s) && !replacing.MatchString(code):
		return ""
	case !opensBlock && !testHead.MatchString(s.text()) || slices.Contains([]string{"if", "try", "with", "for", "while"}, s.words[0]) || replacing.MatchString(code):
		return "may cut a test short, or change what it checks"
	case slices.ContainsFunc(f.before, func(old statement) bool { return old.Depth == s.Depth && old.text() == s.text() }):
		return "repeats the name of an older test, and may replace it"
	}
	return ""
}
