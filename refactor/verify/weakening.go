package verify

import (
	"fmt"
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
)

// weakening returns the ways in which a file's tests may check less than they did.
// New tests and new assertions cannot, nor can names that follow a rename.
func (v *verification) weakening(f *changedFile) (reasons []string) {
	isNew := map[int]bool{}
	for _, h := range f.hunks {
		added := slices.Clone(h.added)
		for _, s := range h.removed {
			if i := slices.IndexFunc(added, func(a statement) bool { return v.isRenamed(s, a) }); i >= 0 {
				added = slices.Delete(added, i, i+1)
			} else if s.InTest && s.Nature != provider.Importing && s.Nature != provider.Inert {
				reasons = append(reasons, fmt.Sprintf("line %d is changed or removed", v.before.line(f.from, s.start())))
			}
		}
		for _, s := range added {
			isNew[s.index] = true
			if why := disarms(f, s, isNew); s.InTest && why != "" {
				reasons = append(reasons, fmt.Sprintf("the new line %d %s", v.after.line(f.to, s.start()), why))
			}
		}
	}
	if f.from != "" && f.to != "" && f.from != f.to && testPath.MatchString(f.from) && !testPath.MatchString(f.to) {
		reasons = append(reasons, "the file is no longer named as a test")
	}
	return reasons
}

func (v *verification) isRenamed(was, now statement) bool {
	return was.Depth == now.Depth && slices.EqualFunc(was.words, now.words, func(a, b string) bool { return a == b || v.lost[a] && v.gained[b] })
}

// disarms says how a new statement may stop older checks from working, if it may.
func disarms(f *changedFile, s statement, isNew map[int]bool) string {
	inNewCode := s.parent >= 0 && isNew[s.parent]
	opensBlock := s.index+1 < len(f.after) && f.after[s.index+1].parent == s.index
	code := strings.Join(slices.DeleteFunc(slices.Clone(s.words), func(word string) bool { return strings.ContainsAny(word, `"'`+"`") }), " ")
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
	case checking.MatchString(code):
		return ""
	case !opensBlock || slices.Contains([]string{"if", "try", "with", "for", "while"}, s.words[0]) || replacing.MatchString(code):
		return "may cut a test short, or change what it checks"
	case slices.ContainsFunc(f.before, func(old statement) bool { return old.Depth == s.Depth && old.text() == s.text() }):
		return "repeats the name of an older test, and may replace it"
	}
	return ""
}
