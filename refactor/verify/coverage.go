package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon-refactor/tenon/provider"
)

const (
	maxUncovered    = 200
	maxMissingTests = 50
)

// A meter reads the coverage of some runs of one state.
type meter struct {
	*state
	runs []*provider.TestRun
}

// count returns how often an offset ran, and whether any region holds it.
func (m meter) count(path string, offset int) (total int64, known bool) {
	for _, run := range m.runs {
		count, width := int64(-1), 0
		for _, r := range run.Coverage.Regions[path] {
			if r.Start <= offset && offset < r.End && count != 0 && (count < 0 || r.Count == 0 || r.End-r.Start < width) {
				count, width = r.Count, r.End-r.Start
			}
		}
		total, known = total+max(count, 0), known || count >= 0
	}
	return total, known
}

// isLoaded reports whether a file was built or loaded at all.
func (m meter) isLoaded(path string) bool {
	return slices.ContainsFunc(m.runs, func(run *provider.TestRun) bool {
		_, measured := run.Coverage.Regions[path]
		return measured
	})
}

type finding uint8

const (
	covered finding = iota
	uncovered
	partial
)

func isWord(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_\"'`", r)
	})
}

// examine says how much of a statement ran, and what a test would have to do.
func (m meter) examine(ctx context.Context, path string, s statement) (finding, string) {
	switch {
	case s.Nature == provider.Importing && m.isLoaded(path), s.Nature == provider.Declarative && len(s.Arms) == 0 && m.isUsed(ctx, path, s, map[provider.SymbolID]bool{}):
		return covered, ""
	case s.Nature != provider.Executable && len(s.Arms) == 0:
		return uncovered, "no test runs code that uses it"
	}
	var entered int64
	ran, missed := false, false
	for i, token := range s.Tokens {
		// Tools give punctuation to whichever region is nearest.
		if count, known := m.count(path, token.Start); known && (isWord(s.words[i]) || len(s.Tokens) == 1) {
			entered, ran, missed = cmp.Or(entered, count), ran || count > 0, missed || count == 0
		}
	}
	var taken int64
	for _, arm := range s.Arms {
		count, _ := m.count(path, arm)
		taken, ran, missed = taken+count, ran || count > 0, missed || count == 0
	}
	switch {
	case !ran:
		return uncovered, "no test runs it"
	case missed:
		return partial, "the tests leave a branch, an operand or a body of it out"
	case s.Skippable && taken >= entered:
		return partial, "its condition never fails in the tests"
	case s.Blind != "":
		return partial, s.Blind
	}
	return covered, ""
}

// isUsed reports whether code ran that names something which a statement declares.
func (m meter) isUsed(ctx context.Context, path string, s statement, asked map[provider.SymbolID]bool) bool {
	analysis := m.analysis(path)
	span := provider.Span{Start: s.start(), End: s.Tokens[len(s.Tokens)-1].End}
	// What cannot be read is no witness.
	symbols, _ := analysis.Symbols(ctx, provider.Query{Path: path, Span: span})
	for _, symbol := range symbols {
		if asked[symbol.ID] || !s.hasToken(symbol.ID.Offset) {
			continue
		}
		asked[symbol.ID] = true
		paths, _ := m.Search(ctx, symbol.Name, m.owner(path).Owns)
		for _, user := range paths {
			references, _ := analysis.References(ctx, provider.Query{Path: user, Name: symbol.Name})
			references = slices.DeleteFunc(slices.Clone(references), func(r provider.Reference) bool {
				return r.Binding != provider.Bound || r.Role == provider.Declaration || !slices.Equal(r.Symbols, []provider.SymbolID{symbol.ID})
			})
			if len(references) > 0 && m.reaches(ctx, user, references, asked) {
				return true
			}
		}
	}
	return false
}

// reaches reports whether a reference ran, or is in the head of code that did, or in a declaration that is used.
func (m meter) reaches(ctx context.Context, path string, references []provider.Reference, asked map[provider.SymbolID]bool) bool {
	ran := func(offset int) bool {
		count, _ := m.count(path, offset)
		return count > 0
	}
	if slices.ContainsFunc(references, func(r provider.Reference) bool { return ran(r.Start) }) {
		return true
	}
	statements, _ := m.statements(ctx, path)
	return slices.ContainsFunc(statements, func(s statement) bool {
		holds := slices.ContainsFunc(references, func(r provider.Reference) bool {
			_, measured := m.count(path, r.Start)
			return !measured && s.hasToken(r.Start)
		})
		return holds && (len(s.Arms) > 0 && ran(s.Arms[0]) || s.Nature == provider.Declarative && m.isUsed(ctx, path, s, asked))
	})
}

func (v *verification) weighCoverage(ctx context.Context) error {
	c := &v.report.Coverage
	v.noteTools()
	for _, f := range v.files {
		switch p := v.after.owner(f.name()); {
		case v.isProse(ctx, f):
		case !f.measurable || f.mode != 0 && f.from != "":
			v.doubt("coverage cannot speak for the change to %s", f.name())
			v.report.MissingTests = append(v.report.MissingTests, MissingTest{f.name(), "Check " + f.name() + " by hand: coverage cannot see it."})
		case c.UnknownReason == "":
			v.weighFile(ctx, f, meter{v.after, v.runs[p.Name()]})
		}
	}
	if c.UnknownReason == "" {
		v.weighCalls()
	}
	// Only a change that is safe so far is worth a run without it.
	if v.doubts == nil && v.report.MissingTests == nil {
		if err := v.weighRemovals(ctx); err != nil {
			return err
		}
	}
	if c.UnknownReason == "" {
		v.sumUp()
	}
	c.Uncovered, c.UncoveredTruncated = truncateFairly(c.Uncovered)
	c.PartialBranches, _ = truncate(c.PartialBranches, maxUncovered)
	v.report.MissingTests, v.report.MissingTestsTruncated = truncate(v.report.MissingTests, maxMissingTests)
	return nil
}

// truncateFairly gives each file a few places before any gets more.
func truncateFairly(lines []Line) ([]Line, *Truncation) {
	const share = 5
	if len(lines) <= maxUncovered {
		return lines, nil
	}
	first, rest, seen := []Line{}, []Line{}, map[string]int{}
	for _, line := range lines {
		if seen[line.File]++; seen[line.File] <= share {
			first = append(first, line)
		} else {
			rest = append(rest, line)
		}
	}
	shown, cut := truncate(append(first, rest...), maxUncovered)
	slices.SortStableFunc(shown, func(a, b Line) int { return cmp.Compare(a.File, b.File) })
	return shown, cut
}

func (v *verification) noteTools() {
	var tools []string
	for _, p := range v.after.providers {
		for _, run := range v.runs[p.Name()] {
			if fault := run.Coverage.Fault; fault != "" {
				v.report.Coverage.UnknownReason = fault
				v.doubt("coverage is unknown: %s", fault)
			} else if !slices.Contains(tools, run.Coverage.Tool) {
				tools = append(tools, run.Coverage.Tool)
			}
		}
	}
	if v.report.Coverage.UnknownReason == "" && tools != nil {
		v.report.Coverage.Tool = strings.Join(tools, ", ")
	}
}

func (v *verification) sumUp() {
	c, files := &v.report.Coverage, map[string]bool{}
	var places []string
	for _, line := range slices.Concat(c.Uncovered, c.PartialBranches) {
		files[line.File], places = true, append(places, fmt.Sprintf("%s:%d", line.File, line.Line))
	}
	c.FilesWithUncovered, c.ChangedLinesCovered = len(files), NotCovered
	switch {
	case places != nil:
		v.doubt("they do not run all of %s", summarize(places, ", "))
	case c.ChangedStatements.Total == 0 && (v.testedFiles == 0 || v.testedFiles < len(v.report.TestFilesChanged)):
		v.doubt("the change has no statement that they could vouch for")
	default:
		c.ChangedLinesCovered = AllCovered
	}
}

func counts(s statement) bool { return !s.InTest && s.Nature != provider.Inert }

func isImport(s statement) bool { return s.Nature == provider.Importing }

// addsPassingTest reports whether a test passed whose name is in one of a file's new
// statements, or in one around it. Coverage tools leave the tests themselves out.
func addsPassingTest(f *changedFile, runs []*provider.TestRun) bool {
	names := map[string]bool{}
	for _, s := range f.added() {
		for i := s.index; i >= 0; i = f.after[i].parent {
			if m := testHead.FindStringSubmatch(f.after[i].text()); m != nil {
				names[m[1]+m[2]+m[3]] = true
			}
		}
	}
	for _, run := range runs {
		for _, test := range run.Passed {
			test, _, _ = strings.Cut(test, "[")
			for i := range len(test) {
				if strings.IndexByte(".: ", test[i]) >= 0 && names[test[i+1:]] {
					return true
				}
			}
		}
	}
	return false
}

func (v *verification) weighFile(ctx context.Context, f *changedFile, m meter) {
	c, added := &v.report.Coverage, slices.DeleteFunc(f.added(), func(s statement) bool { return !counts(s) })
	for _, s := range added {
		v.weigh(ctx, m, Line{File: f.to}, s)
	}
	switch first := slices.IndexFunc(f.after, counts); {
	case len(added) > 0:
	case f.isTest():
		if addsPassingTest(f, m.runs) {
			v.testedFiles++
		}
	case first >= 0 && (f.from != f.to || slices.ContainsFunc(f.removed(), isImport)):
		moved := f.after[first]
		moved.Nature = provider.Importing // its code is as it was, so it need only load
		v.weigh(ctx, m, Line{File: f.to}, moved)
	case slices.ContainsFunc(v.dropped(f), counts):
		c.RemovalOnlyFiles = append(c.RemovalOnlyFiles, f.name())
	default:
		c.InertOnlyFiles = append(c.InertOnlyFiles, f.name())
	}
}

func (v *verification) weigh(ctx context.Context, m meter, at Line, s statement) {
	c := &v.report.Coverage
	at.Line = m.line(at.File, s.start())
	found, why := m.examine(ctx, at.File, s)
	switch c.ChangedStatements.Total++; found {
	case covered:
		c.ChangedStatements.Covered++
		return
	case uncovered:
		c.Uncovered = append(c.Uncovered, at)
	case partial:
		c.PartialBranches = append(c.PartialBranches, at)
	}
	hint := fmt.Sprintf("Add a test for %s:%d: %s.", at.File, at.Line, why)
	if at.Removed {
		hint = fmt.Sprintf("The change removes %s:%d, and nothing shows that it is not needed: %s.", at.File, at.Line, why)
	}
	v.report.MissingTests = append(v.report.MissingTests, MissingTest{at.File, hint})
}

// weighRemovals asks of removed code whether the tests ran it. If they did, and pass
// without it, they have had their say.
func (v *verification) weighRemovals(ctx context.Context) error {
	for _, p := range v.languages() {
		removed, measure := map[*changedFile][]statement{}, map[string][]provider.Statement{}
		for _, f := range v.files {
			for _, s := range v.dropped(f) {
				// The compiler and the imports gate answer for what never runs.
				if p.Owns(f.from) && counts(s) && s.Nature != provider.Importing && (s.Nature == provider.Executable || !v.proven) {
					removed[f], measure[f.from] = append(removed[f], s), append(measure[f.from], s.Statement)
				}
			}
		}
		if len(removed) == 0 {
			continue
		}
		suites, err := v.before.suites(ctx, p, v.Command)
		m := meter{state: v.before}
		for _, suite := range suites {
			run, err := v.run(ctx, suite, v.before, measure)
			if err != nil {
				return err
			}
			m.runs = append(m.runs, run)
		}
		for _, f := range v.files {
			for _, s := range removed[f] {
				v.weigh(ctx, m, Line{File: f.from, Removed: true}, s)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
