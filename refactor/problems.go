package refactor

import (
	"context"

	"github.com/tenon-refactor/tenon/provider"
)

// A fileCheck compares one file's problems before and after a change.
type fileCheck struct {
	path      string
	wasBroken bool
	added     []Conflict
}

type problem struct {
	at      site
	message string
}

// checkFile finds the problems that a change adds to a file: in its syntax, and
// at the occurrences of the names. A problem that only moves is not new.
func checkFile(ctx context.Context, before, after *view, s *shift, path string, names []string) fileCheck {
	unshifted := func(path string, offset int) site { return site{path, offset} }
	was := before.problems(ctx, path, names, unshifted)
	now := after.problems(ctx, s.forward(provider.Location{Path: path}).Path, names, s.back)
	growth := map[string]int{}
	for p := range now {
		growth[p.message]++
	}
	for p := range was {
		growth[p.message]--
	}
	check := fileCheck{path: path, wasBroken: len(before.problems(ctx, path, nil, unshifted)) > 0}
	for p := range now {
		if growth[p.message] > 0 && !was[p] {
			check.added = append(check.added, Conflict{Place: before.place(path, p.at.offset), Kind: BrokenRule, Reason: p.message})
		}
	}
	return check
}

func (v *view) problems(ctx context.Context, path string, names []string, original func(string, int) site) map[problem]bool {
	found := map[problem]bool{}
	lang := v.languageOf(path)
	if lang == noLanguage || !v.IsFile(path) {
		return found
	}
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		problems, err := v.analysis(lang).Problems(ctx, provider.Query{Path: path, Name: name})
		if err != nil {
			found[problem{original(path, provider.WholeFile), "the file cannot be parsed"}] = true
		}
		for _, p := range problems {
			found[problem{original(path, p.Start), p.Message}] = true
		}
	}
	return found
}
