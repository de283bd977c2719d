package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// A call is one that may no longer fit its function.
type call struct {
	provider.Location
	callee string
	// checked is true if it need only be built.
	checked bool
}

// accepts reports whether a function still takes every call that it took.
func accepts(was, now *provider.Callable) bool {
	if was.Async != now.Async || len(now.Parameters) < len(was.Parameters) {
		return false
	}
	for i, p := range now.Parameters {
		old := provider.Formal{Name: p.Name, Optional: true}
		if i < len(was.Parameters) {
			old = was.Parameters[i]
		}
		if old.Name != p.Name || old.Optional && !p.Optional {
			return false
		}
	}
	return true
}

// strandedCalls finds the calls, outside tests, of functions that ask more of their callers.
func (v *verification) strandedCalls(ctx context.Context) (calls []call) {
	for _, f := range v.files {
		if v.proven || !slices.ContainsFunc(f.added(), func(s statement) bool { return s.Callable != nil }) {
			continue
		}
		earlier, later := v.before.declared(ctx, f.from), v.after.declared(ctx, f.to)
		for _, s := range f.added() {
			if s.Callable == nil || s.InTest {
				continue
			}
			symbol := later[s.Callable.Name]
			if slices.ContainsFunc(f.removed(), func(old statement) bool {
				if old.Callable == nil {
					return false
				}
				was := earlier[old.Callable.Name]
				return was.Name == symbol.Name && was.Container == symbol.Container && !accepts(old.Callable, s.Callable)
			}) {
				calls = append(calls, v.after.callsOf(ctx, symbol, s.Callable.Checked)...)
			}
		}
	}
	return calls
}

// declared returns a file's symbols by their offsets.
func (s *state) declared(ctx context.Context, name string) map[int]provider.Symbol {
	symbols := map[int]provider.Symbol{}
	if analysis := s.analysis(name); analysis != nil {
		found, _ := analysis.Symbols(ctx, provider.Query{Path: name}) // the syntax gate has told of a file that cannot be read
		for _, symbol := range found {
			symbols[symbol.ID.Offset] = symbol
		}
	}
	return symbols
}

func (s *state) callsOf(ctx context.Context, symbol provider.Symbol, checked bool) (calls []call) {
	if symbol.Name == "" {
		return nil
	}
	paths, _ := s.Search(ctx, symbol.Name, s.owner(symbol.ID.Path).Owns) // it fails only when cancelled
	for _, name := range slices.DeleteFunc(slices.Clone(paths), testPath.MatchString) {
		references, _ := s.analysis(name).References(ctx, provider.Query{Path: name, Name: symbol.Name}) // as above
		for _, r := range references {
			if r.Role == provider.Call && r.Binding == provider.Bound && slices.Contains(r.Symbols, symbol.ID) {
				calls = append(calls, call{provider.Location{Path: name, Span: r.Span}, symbol.Name, checked})
			}
		}
	}
	return calls
}

// weighCalls asks that each stranded call ran, or that a compiler checked it.
func (v *verification) weighCalls() {
	for _, c := range v.calls {
		m := meter{v.after, v.runs[v.after.owner(c.Path).Name()]}
		count, measured := m.count(c.Path, c.Start)
		// A file that was built but has no regions, such as an example, was built whole.
		hasRegions := slices.ContainsFunc(m.runs, func(run *provider.TestRun) bool { return len(run.Coverage.Regions[c.Path]) > 0 })
		if wasBuilt := measured || m.isLoaded(c.Path) && !hasRegions; count == 0 && (!c.checked || !wasBuilt) {
			at := fmt.Sprintf("%s:%d", c.Path, v.after.line(c.Path, c.Start))
			v.doubt("%s calls %s, whose signature changes, and did not run", at, c.callee)
			v.report.MissingTests = append(v.report.MissingTests, MissingTest{c.Path, fmt.Sprintf("Add a test for %s: its call may no longer fit %s.", at, c.callee)})
		}
	}
}
