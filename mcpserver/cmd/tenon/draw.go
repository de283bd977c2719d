package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/refactor/graph"
)

// A branch is a line of a tree, and the lines under it.
type branch struct {
	text  string
	twigs []*branch
}

func (b *branch) add(format string, args ...any) *branch {
	b.twigs = append(b.twigs, &branch{text: fmt.Sprintf(format, args...)})
	return b.twigs[len(b.twigs)-1]
}

// print writes each twig of a root as a tree of its own.
func (b branch) print() error {
	clearProgress()
	out := bufio.NewWriter(os.Stdout)
	for _, top := range b.twigs {
		fmt.Fprintln(out, printable(top.text))
		top.printTwigs(out, "")
	}
	return out.Flush()
}

func (b *branch) printTwigs(out io.Writer, indent string) {
	for i, twig := range b.twigs {
		joint, below := "├─ ", "│  "
		if i == len(b.twigs)-1 {
			joint, below = "└─ ", "   "
		}
		fmt.Fprintln(out, indent+joint+printable(twig.text))
		twig.printTwigs(out, indent+below)
	}
}

// nameIn returns the qualified name in an id.
func nameIn(id, label, path string) string {
	name := strings.TrimPrefix(strings.TrimPrefix(id, label+":"+path), ":")
	if i := strings.LastIndexAny(name, "#@"); i > 0 && name[i-1] != '.' {
		name = name[:i]
	}
	return cmp.Or(name, "(top of the file)")
}

func describe(s graph.Symbol) string {
	if s.Kind == "File" {
		return s.FilePath
	}
	return fmt.Sprintf("%s  %s:%d", nameIn(s.ID, s.Kind, s.FilePath), s.FilePath, s.StartLine)
}

func describeSites(path string, sites []graph.Site) string {
	var lines []string
	for _, site := range sites {
		lines = append(lines, strings.TrimPrefix(fmt.Sprintf("%s:%d", site.FilePath, site.Line), ":"))
	}
	switch lines = slices.Compact(lines); {
	case lines == nil:
		return path
	case sites[0].FilePath != "":
		return path + ", at " + strings.Join(lines, ", ")
	}
	return path + ":" + strings.Join(lines, ",")
}

func (b *branch) addDoubts(c graph.Certainty, page *graph.Page) {
	if !c.Exact() {
		doubts := b.add("This is a lower bound: %s", strings.Join(c.Boundaries, "; "))
		for _, u := range c.Uncertain {
			doubts.add("%s  %s", u.Position, u.Excerpt).add("%s", u.Reason)
		}
	}
	if page != nil && page.Truncated {
		b.add("Some lists go on: see --offset %d, or raise --limit.", page.Offset+page.Limit)
	}
}

func drawImpact(impact *graph.Impact) (root branch) {
	top := root.add("%s  (%s, %d affected, risk %s)", describe(impact.Target), impact.Direction, impact.ImpactedCount, impact.Risk)
	drawn := map[string]*branch{}
	for _, depth := range slices.Sorted(maps.Keys(impact.ByDepth)) {
		for _, a := range impact.ByDepth[depth] {
			note := strings.ToLower(a.RelationType)
			if a.Via != "" && drawn[a.Via] == nil {
				note += " through " + a.Via
			}
			drawn[a.ID] = cmp.Or(drawn[a.Via], top).add("%s  %s  [%s]", nameIn(a.ID, a.Kind, a.FilePath), describeSites(a.FilePath, a.CallSites), note)
		}
	}
	if len(impact.EntryPoints) > 0 {
		entries := root.add("Entry points that reach it: %d", impact.Summary.EntryPoints)
		for _, e := range impact.EntryPoints {
			entries.add("%s  %s, at step %d", nameIn(e.ID, e.Type, e.FilePath), e.FilePath, e.Step)
		}
	}
	if impact.TestsOmitted > 0 {
		root.add("Left out, since they are in tests: %d; see --include-tests.", impact.TestsOmitted)
	}
	if impact.Exact() && impact.RiskNote != "" {
		root.add("Note: %s.", impact.RiskNote)
	}
	root.addDoubts(impact.Certainty, impact.Page)
	return root
}

func drawContext(c *graph.Context) (root branch) {
	s := c.Symbol
	top := root.add("%s %s  %s:%d-%d", s.Kind, nameIn(s.UID, s.Kind, s.FilePath), s.FilePath, s.StartLine, s.EndLine)
	for i, lists := range []map[string][]graph.Neighbour{c.Incoming, c.Outgoing} {
		for _, key := range slices.Sorted(maps.Keys(lists)) {
			list := top.add("%s %s", []string{"incoming", "outgoing"}[i], key)
			for _, n := range lists[key] {
				list.add("%s  %s", nameIn(n.UID, n.Kind, n.FilePath), describeSites(n.FilePath, n.CallSites))
			}
		}
	}
	if len(c.Flows) > 0 {
		flows := top.add("flows")
		for _, f := range c.Flows {
			flows.add("%s, step %d of %d", f.Name, f.StepIndex, f.StepCount)
		}
	}
	root.addDoubts(c.Certainty, c.Page)
	return root
}

func drawFound(found *graph.Found) (root branch) {
	for _, f := range found.Flows {
		flow := root.add("%s", f.Summary)
		for _, m := range slices.SortedFunc(slices.Values(found.FlowSymbols), func(a, b graph.Match) int { return a.StepIndex - b.StepIndex }) {
			if m.FlowID == f.ID {
				flow.add("%d. %s", m.StepIndex, describe(m.Symbol))
			}
		}
	}
	matches := root.add("%d symbols match", found.MatchCount)
	for _, m := range found.Definitions {
		matches.add("%s", describe(m.Symbol))
	}
	if found.Warning != "" {
		root.add("Warning: %s", found.Warning)
	}
	return root
}

func drawChanges(c *graph.Changes) (root branch) {
	top := root.add("%d symbols changed in %d files; %d flows, risk %s", c.Summary.Symbols, c.Summary.Files, c.Summary.Flows, c.Summary.Risk)
	files := map[string]*branch{}
	for _, f := range c.Files {
		files[f.Path] = top.add("%s  [%s]", strings.TrimPrefix(f.OldPath+" → "+f.Path, " → "), f.Change)
		files[f.OldPath] = files[f.Path]
	}
	for _, s := range c.Symbols {
		changed := cmp.Or(files[s.FilePath], top).add("%s  [%s]", describe(s.Symbol), s.Change)
		for _, user := range s.MayStillUse {
			changed.add("may still be used by %s", user)
		}
	}
	if len(c.Flows) > 0 {
		flows := root.add("Flows")
		for _, f := range c.Flows {
			flows.add("%s, at step %d", f.Name, f.Steps[0].Step)
		}
	}
	for _, warning := range c.Warnings {
		root.add("Warning: %s", warning)
	}
	if c.Truncated {
		root.add("Some lists go on: see --offset and --limit.")
	}
	return root
}

func drawTable(t *graph.Table) (root branch) {
	for line := range strings.Lines(t.Markdown) {
		root.add("%s", strings.TrimSuffix(line, "\n"))
	}
	if t.Truncated {
		root.add("There are more rows: raise --limit.")
	}
	root.addDoubts(t.Certainty, nil)
	return root
}

func drawListing(listing *graph.Listing) (root branch) {
	top := root.add("Repositories: %d", listing.Page.Total)
	for _, r := range listing.Repositories {
		top.add("%s  %s  %s, %d source files", r.Name, r.Path, cmp.Or(r.Branch, "no commit"), r.Stats.Files)
	}
	if listing.Page.HasMore {
		root.add("The list goes on: see --offset %d.", listing.Page.NextOffset)
	}
	return root
}
