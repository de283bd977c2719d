package refactor_test

import (
	"strings"
	"testing"

	"github.com/tenon-refactor/tenon/refactor"
)

func TestSearch(t *testing.T) {
	p := newProject(t, tree{
		"a.ts":       "\uFEFFold(`old ${old}`, 'old'); // old\r\nlog(\"start\"); Old;\r\n",
		"b.py":       "old(f'old {old}')  # old\n",
		"run.sh":     "# old\nold \"old\" it's old http://old /* old\n*/ old // old\n",
		"lib/c.rs":   "fn f() { old(r#\"old\"#, 'o'); /* /* */ old */ }\n",
		"lib/d.go":   "package d\n\nvar _ = old + `old`\n",
		"data.bin":   "old\x00",
		"library.md": "old\n",
	})
	for want, request := range map[string]refactor.SearchRequest{
		"a.ts:1:4 a.ts:1:15 b.py:1:1 b.py:1:12 lib/c.rs:1:10 lib/d.go:3:9 library.md:1:1 run.sh:2:1 run.sh:2:16 run.sh:2:27 run.sh:3:4": {Pattern: "old"},
		"lib/c.rs:1:10 lib/d.go:3:9":            {Pattern: "old", PathPrefix: "lib/"},
		"b.py:1:1 b.py:1:7 b.py:1:12 b.py:1:22": {Pattern: "old", PathPrefix: "b", IncludeTrivia: true},
		"a.ts:2:15":                             {Pattern: "OLD;$", Regexp: true, IgnoreCase: true},
		"a.ts:1:4 b.py:1:1":                     {Pattern: `^old\(`, Regexp: true},
		"a.ts:2:1":                              {Pattern: `log("start")`},
		"":                                      {Pattern: `log("st`},
	} {
		var got []string
		for _, match := range must(p.Search(t.Context(), request)).Matches {
			got = append(got, match.String())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%+v finds %v, want %s", request, got, want)
		}
	}
}

func TestReplace(t *testing.T) {
	p := newProject(t, tree{"a.py": "def log_info(): pass\r\nlog_info()\r\n", "b.py": "from a import log_info\n"})
	replace := func(request refactor.SearchRequest) (*refactor.ReplacePlan, error) {
		return p.Replace(t.Context(), refactor.ReplaceRequest{SearchRequest: request})
	}
	for status, request := range map[refactor.Status]refactor.SearchRequest{
		refactor.StatusInvalidPattern: {Pattern: `log_(\w+)`, Replacement: "$1_log", Regexp: true},
		refactor.StatusZeroWidth:      {Pattern: `\b`, Regexp: true},
		refactor.StatusInvalidPlan:    {Pattern: "()", Replacement: "("},
		refactor.StatusNoChange:       {Pattern: "pass", Replacement: "pass"},
	} {
		refused(t, second(replace(request)), status)
	}
	wantIn(t, doubts(must(replace(refactor.SearchRequest{Pattern: "log_info", Replacement: "note", PathPrefix: "a"})).Plan), "b.py:1:15")
	wantIn(t, must(replace(refactor.SearchRequest{Pattern: "pass", Replacement: "'$1'"})).Diff(), "'$1'")

	plan := must(replace(refactor.SearchRequest{Pattern: `log_(\w+)`, Replacement: "${1}_log", Regexp: true}))
	if !plan.Complete() {
		t.Error(doubts(plan.Plan))
	}
	must(p.Apply(t.Context(), must(p.Preview(t.Context(), plan.Plan))))
	p.expect("a.py", "def info_log(): pass\r\ninfo_log()\r\n")
}
