package overload

import (
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	// A candidate is a letter and its fit in two phases. An earlier letter beats a later one.
	rules := Rules[string]{
		Phases:  2,
		Applies: func(c string, phase int) Fit { return Fit(strings.IndexByte("-?+", c[1+phase]) - 1) },
		Beats:   func(a, b string, _ int) bool { return a[0] < b[0] },
	}
	for candidates, want := range map[string]string{
		"a++ b++": "a++",
		"a-+ b++": "b++",
		"a?? b++": "a?? b++",
		"a++ b??": "a++",
		"a-+ b??": "a-+ b??",
		"a-- b-?": "b-?",
		"a-- b--": "",
	} {
		if got := strings.Join(rules.Choose(strings.Fields(candidates)), " "); got != want {
			t.Errorf("%s: got %q, want %q", candidates, got, want)
		}
	}
}
